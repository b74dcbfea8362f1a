#include "shared/fold/paths.h"
#include "shared/fold/budget.h"
#include "shared/fold/index.h"
#include "shared/fold/tuples.h"
#include "shared/format/event.h"
#include "shared/format/value_group.h"

/* Only distinct functions lengthen a path, so few real ones come near this. */
#define MAX_PATH_LENGTH 8192
/* The other numbers are kept for cut paths. */
#define MAX_WHOLE_PATHS (TRACE_MAX_PATHS / 4 * 3)

static uint64_t path_key(uint32_t parent, enum trace_path_kind kind, uint64_t subject)
{
	return index_key(INDEX_PATH, (uint64_t)kind << 32 | parent, subject);
}

static uint32_t number_path(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			    uint64_t subject)
{
	const struct path_node above = *paths_node(fold, parent);
	struct path_node *node =
		fold->paths.count + 1 < TRACE_MAX_PATHS
			? scratch_array_add(&fold->paths, &fold->host->scratch, sizeof(*node))
			: NULL;

	if (!node)
		return 0;
	*node = (struct path_node){
		.parent = parent,
		.subject = subject,
		.length = above.length + 1U,
		.kind = kind,
		.is_cut = above.is_cut || kind == PATH_CUT,
	};

	uint64_t key = path_key(parent, kind, subject);

	if (kind == PATH_TUPLE)
		tuples_pin(fold, subject);
	/* Unindexed, the path is made again next time, and a reader adds the two up. */
	if (!word_table_find(&fold->index, key))
		word_table_add(&fold->index, &fold->host->scratch, key, fold->paths.count);
	return fold->paths.count;
}

static uint32_t add_path(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			 uint64_t subject)
{
	struct trace_path *path = stream_reserve(&fold->results, RECORD_PATH, sizeof(*path));
	uint32_t number = path ? number_path(fold, parent, kind, subject) : 0;

	if (!number)
		return 0;
	path->record.flags = kind;
	path->record.id = parent;
	path->subject = subject;
	stream_publish(&fold->results, &path->record);
	return number;
}

uint32_t paths_find(const struct fold *fold, uint32_t parent, enum trace_path_kind kind,
		    uint64_t subject)
{
	return word_table_find(&fold->index, path_key(parent, kind, subject));
}

uint32_t paths_get(struct fold *fold, uint32_t parent, enum trace_path_kind kind, uint64_t subject)
{
	return paths_find(fold, parent, kind, subject) ?: add_path(fold, parent, kind, subject);
}

uint32_t paths_get_whole(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			 uint64_t subject)
{
	uint32_t path = paths_find(fold, parent, kind, subject);

	/* An outermost call has nothing to cut. */
	if (path || (parent && (budget_room(fold) == ROOM_NONE ||
				paths_node(fold, parent)->length >= MAX_PATH_LENGTH ||
				fold->paths.count >= MAX_WHOLE_PATHS)))
		return path;
	return add_path(fold, parent, kind, subject);
}

uint32_t paths_get_grouping(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			    uint64_t subject)
{
	return (paths_is_cut(fold, parent) ? paths_get : paths_get_whole)(fold, parent, kind,
									  subject);
}

bool fold_adopt_path(struct fold *fold, const struct trace_path *path)
{
	return path->record.id <= fold->paths.count && path->record.flags < PATH_KINDS &&
	       add_path(fold, path->record.id, path->record.flags, path->subject);
}

bool fold_recall_path(struct fold *fold, const struct trace_path *path)
{
	return number_path(fold, path->record.id, path->record.flags, path->subject);
}

/* ---- Recursion ---- */

/* Returns the path's parent. */
static uint32_t count_on_marked_path(struct fold *fold, uint32_t path, int change)
{
	const struct path_node *node = paths_node(fold, path);
	struct fold_definition *entry = index_definition(fold, node->subject);

	if (entry && (change > 0 || entry->times_marked))
		entry->times_marked += change;
	return node->parent;
}

/*
 * The functions of one path are marked. The next path that is asked about mostly lies close by, so
 * moving the marks takes a few steps, however long both are.
 */
static bool is_on_path(struct fold *fold, uint32_t path, uint32_t definition)
{
	/* A path has a higher number than its parent. */
	for (uint32_t from = fold->marked_path, to = path; from != to;) {
		if (from > to)
			from = count_on_marked_path(fold, from, -1);
		else
			to = count_on_marked_path(fold, to, 1);
	}
	fold->marked_path = path;

	const struct fold_definition *entry = find_definition(fold, definition);

	return entry && entry->times_marked;
}

static uint32_t enter_whole(struct fold *fold, uint32_t parent, uint32_t definition)
{
	const struct path_node above = *paths_node(fold, parent);

	if (!is_on_path(fold, parent, definition))
		return paths_get_whole(fold, parent, PATH_CALL, definition);
	return paths_get_whole(fold, above.kind == PATH_RECURSIVE ? above.parent : parent,
			       PATH_RECURSIVE, definition);
}

uint32_t paths_enter(struct fold *fold, uint32_t parent, uint32_t definition)
{
	uint32_t whole = paths_is_cut(fold, parent) ? 0 : enter_whole(fold, parent, definition);

	return whole ?: paths_get(fold, 0, PATH_CUT, definition);
}

bool paths_is_recursive(const struct fold *fold, const struct trace_frame *frame)
{
	return paths_node(fold, frame->path)->kind == PATH_RECURSIVE ||
	       paths_node(fold, paths_without_stack(fold, frame->parent_path))->kind ==
		       PATH_CUT_AGAIN;
}

/*
 * ---- Cut paths ----
 *
 * A cut path does not say which functions are open. Those are the ones on the last whole path, and
 * those of the frames above it. Each function remembers where the outermost such frame lay. If a
 * frame of the function still lies there, it is open, and so an exit has nothing to do.
 */

uint32_t paths_cut(struct fold *fold, uint32_t caller, bool is_inside_own_function)
{
	uint32_t path = paths_get(fold, 0, PATH_CUT, caller);

	return path && is_inside_own_function ? paths_get(fold, path, PATH_CUT_AGAIN, caller)
					      : path;
}

uint32_t paths_cut_for(struct fold *fold, uint32_t parent, uint32_t definition)
{
	uint32_t caller = paths_without_stack(fold, parent);

	return caller ? paths_cut(fold, paths_node(fold, caller)->subject,
				  is_on_path(fold, caller, definition))
		      : 0;
}

uint64_t paths_cut_key(struct fold *fold, uint64_t key)
{
	const uint32_t whole = cell_key_path(key);
	const struct path_node last = *paths_node(fold, whole);
	uint32_t caller = path_is_value(last.kind) ? last.parent : whole;

	if (!caller || last.is_cut)
		return key;

	/* An outermost call only loses its stack. */
	const bool is_outermost = !paths_without_stack(fold, caller);
	uint32_t cut = paths_cut_for(fold, caller, fold_definition_at(fold, cell_key_site(key)));

	if ((cut || is_outermost) && caller != whole)
		cut = paths_get(fold, cut, last.kind, last.subject);
	return cut || is_outermost ? cell_key_with_path(key, cut) : key;
}

static uint32_t definition_at(struct fold *fold, uint32_t index)
{
	return fold_definition_at(fold, fold_frame(fold, index)->site);
}

/* Returns whether a frame of the same function lies below this one. */
static bool note_frame(struct fold *fold, uint32_t parent, uint32_t definition,
		       struct frame_position position)
{
	struct fold_definition *entry = index_definition(fold, definition);

	if (!paths_is_cut(fold, parent))
		fold->first_cut_frame = position.index;
	if (!entry)
		return false;
	if (entry->cut_frame >= position.floor && entry->cut_frame < position.index &&
	    definition_at(fold, entry->cut_frame) == definition)
		return true;
	entry->cut_frame = position.index;
	return false;
}

/* The path from which the cut frames below this index began. */
static uint32_t last_whole_path(const struct fold *fold, uint32_t index)
{
	if (fold->first_cut_frame < index) {
		const struct trace_frame *first = fold_frame(fold, fold->first_cut_frame);

		if (paths_is_cut(fold, frame_own_path(first)) &&
		    !paths_is_cut(fold, first->parent_path))
			return paths_without_stack(fold, first->parent_path);
	}

	/* They are skipped calls that have no frames, or else they are parked. */
	uint32_t below = index ? fold_frame(fold, index - 1)->path : 0;

	return paths_is_cut(fold, below) ? 0 : below;
}

/* For a fold that carries on another, whose frames it has not seen enter. */
static void note_inherited_frames(struct fold *fold, uint32_t end)
{
	for (uint32_t i = 0; i < end; i++) {
		const struct trace_frame *frame = fold_frame(fold, i);

		if (paths_is_cut(fold, frame_own_path(frame)))
			note_frame(fold, frame->parent_path, definition_at(fold, i),
				   (struct frame_position){ 0, i });
	}
}

uint32_t paths_note_cut_entry(struct fold *fold, uint32_t parent, uint32_t definition,
			      struct frame_position position)
{
	if (!fold->has_noted_cuts && paths_is_cut(fold, parent))
		note_inherited_frames(fold, position.index);
	fold->has_noted_cuts = true;

	bool is_open = note_frame(fold, parent, definition, position);

	if (!paths_is_cut(fold, parent))
		return parent;
	return paths_cut(fold, paths_node(fold, parent)->subject,
			 is_open || is_on_path(fold, last_whole_path(fold, position.index),
					       definition))
		       ?: parent;
}

/* ---- Stacks ---- */

uint32_t paths_with_stack(struct fold *fold, uint32_t parent, uint32_t stack)
{
	uint32_t path = stack ? paths_find(fold, parent, PATH_STACK, stack) : parent;

	if (path || !stack || budget_room(fold) == ROOM_NONE ||
	    fold->paths.count >= MAX_WHOLE_PATHS)
		return path ?: parent;
	return add_path(fold, parent, PATH_STACK, stack) ?: parent;
}

/* ---- Values ---- */

static bool is_kept_exactly(const struct fold *fold, uint32_t definition, uint64_t value)
{
	return word_table_find(&fold->index, index_key(INDEX_VALUE, definition, value));
}

bool paths_keep_exactly(struct fold *fold, uint32_t definition, uint64_t value)
{
	if (is_kept_exactly(fold, definition, value))
		return true;

	struct fold_definition *entry = index_definition(fold, definition);

	if (!entry || entry->value_count == VALUE_EXACT_LIMIT)
		return false;
	entry->value_count++;
	if ((int64_t)value > entry->largest_value)
		entry->largest_value = (int64_t)value;
	return word_table_add(&fold->index, &fold->host->scratch,
			      index_key(INDEX_VALUE, definition, value), true);
}

uint32_t paths_for_value(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t value)
{
	bool is_exact = paths_keep_exactly(fold, definition, value);

	return paths_get_grouping(fold, parent, is_exact ? PATH_VALUE : PATH_VALUE_RANGE,
				  is_exact ? value : (uint64_t)value_group((int64_t)value));
}

struct value_span paths_find_value(const struct fold *fold, uint32_t parent, uint32_t definition,
				   int64_t value)
{
	if (is_kept_exactly(fold, definition, value))
		return (struct value_span){ word_table_find(&fold->index,
							    path_key(parent, PATH_VALUE, value)),
					    value, value };

	const struct fold_definition *entry = find_definition(fold, definition);

	if (!entry || entry->value_count < VALUE_EXACT_LIMIT)
		return (struct value_span){ 0 };

	int64_t group = value_group(value);
	struct value_span span = { word_table_find(&fold->index,
						   path_key(parent, PATH_VALUE_RANGE, group)),
				   value, value };

	if (group > entry->largest_value)
		span.first = group;
	if (value > entry->largest_value)
		span.last = group + (group - 1);
	return span;
}
