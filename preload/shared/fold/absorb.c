#include "shared/fold/absorb.h"
#include "shared/fold/budget.h"
#include "shared/fold/cells.h"
#include "shared/fold/costly.h"
#include "shared/fold/history.h"
#include "shared/fold/index.h"
#include "shared/fold/inside.h"
#include "shared/fold/paths.h"
#include "shared/fold/slowest.h"
#include "shared/fold/tuples.h"
#include <string.h>

/* ---- Paths ---- */

struct absorbed_path {
	uint64_t subject;
	uint32_t parent; /* in the other thread */
	uint32_t whole; /* in this fold; 0 for a value, or if it was cut there or finds no room here
			 */
	uint8_t kind;
	bool is_judged;	    /* A tuple is judged once, so that all its cells go the same way. */
	uint64_t net_ticks; /* of its cells */
};

static const struct absorbed_path *path_at(const struct absorption *absorption, uint32_t number)
{
	static const struct absorbed_path root;

	return number && number <= absorption->paths.count
		       ? (const struct absorbed_path *)absorption->paths.items + number - 1
		       : &root;
}

void absorption_begin(struct absorption *absorption, struct fold *fold,
		      const struct trace_thread *thread)
{
	const struct trace_thread *own = fold_at(fold, fold->state.thread);

	absorption->fold = fold;
	absorption->paths.count = 0;
	absorption->has_swept = false;
	absorption->pairing_salt = thread->process == own->process ? 0 : index_mix(thread->process);
	/* A reader's grid must be no finer than the one on which histories are added up here. */
	fold->last_ticks = thread->last_ticks;
	journal_commit(fold);
	history_enter_epoch(fold, thread->last_ticks);
}

static bool absorb_path(struct absorption *absorption, const struct trace_path *path)
{
	struct fold *fold = absorption->fold;
	struct absorbed_path added = { .subject = path->subject,
				       .parent = path->record.id,
				       .kind = path->record.flags };
	uint32_t whole_parent = path_at(absorption, added.parent)->whole;

	if (!path_is_value(added.kind) && added.kind != PATH_STACK) {
		added.subject =
			absorption->renumber(absorption->context, RECORD_DEFINITION, path->subject);
		if (!added.subject)
			return false;
		if (added.kind < PATH_CUT && (whole_parent || !added.parent))
			added.whole =
				paths_get_whole(fold, whole_parent, added.kind, added.subject);
	}

	struct absorbed_path *item =
		scratch_array_add(&absorption->paths, &fold->host->scratch, sizeof(*item));

	if (item)
		*item = added;
	return item;
}

/* Those that turn out to be needless are swept before the next thread's come. */
static bool absorb_tuple(struct absorption *absorption, const struct trace_tuple *tuple)
{
	if (!absorption->has_swept)
		tuples_sweep_if_due(absorption->fold);
	absorption->has_swept = true;
	return !tuple->key || tuples_adopt(absorption->fold, tuple);
}

bool absorb_survey(struct absorption *absorption, const struct trace_record *record)
{
	if (record->kind == RECORD_CELL) {
		const struct trace_cell *cell = (const struct trace_cell *)record;
		struct absorbed_path *paths = absorption->paths.items;
		uint32_t number = cell_key_path(cell->key);

		if (number && number <= absorption->paths.count)
			paths[number - 1].net_ticks += cell_net_ticks(cell);
	}
	if (record->kind == RECORD_TUPLE)
		return absorb_tuple(absorption, (const struct trace_tuple *)record);
	return record->kind != RECORD_PATH ||
	       absorb_path(absorption, (const struct trace_path *)record);
}

/* A tuple that finds no favour joins the others. */
static void judge_tuple(struct absorption *absorption, uint32_t number, uint32_t site)
{
	if (path_at(absorption, number)->kind != PATH_TUPLE)
		return;

	struct absorbed_path *path = (struct absorbed_path *)absorption->paths.items + number - 1;

	if (path->is_judged)
		return;

	const uint32_t definition = fold_definition_at(absorption->fold, site);

	path->is_judged = true;
	costly_offer(absorption->fold, definition, path->subject, path->net_ticks);
	if (!costly_is_kept(absorption->fold, definition, path->subject))
		*path = (struct absorbed_path){ .parent = path->parent, .kind = PATH_OTHER_TUPLES };
}

static bool lies_inside(const struct absorption *absorption, uint32_t number, uint32_t definition)
{
	for (; number; number = path_at(absorption, number)->parent)
		if (path_at(absorption, number)->kind == PATH_CUT_AGAIN ||
		    path_at(absorption, number)->subject == definition)
			return true;
	return false;
}

/* ---- Keys ---- */

static uint64_t group_key(uint64_t key)
{
	return index_key(INDEX_GROUP, 0, key >> CELL_SITE_SHIFT);
}

static bool add_group(struct fold *fold, uint64_t key)
{
	return word_table_set(&fold->index, &fold->host->scratch, group_key(key), true);
}

static uint64_t key_at(uint64_t key, uint32_t path, uint32_t site)
{
	return cell_key_with_rarity(cell_key(path, site, cell_key_kind(key), cell_key_bucket(key)),
				    cell_key_rarity(key));
}

/* Returns `parent` unless the last step is a value. The fold keeps only so many of those exactly.
 */
static uint32_t with_value(struct fold *fold, uint32_t parent, const struct absorbed_path *last,
			   uint32_t site)
{
	if (last->kind == PATH_VALUE)
		return paths_for_value(fold, parent, fold_definition_at(fold, site), last->subject);
	return path_is_value(last->kind)
		       ? paths_get_grouping(fold, parent, last->kind, last->subject)
		       : parent;
}

static uint32_t renumber_site(void *context, uint32_t site)
{
	const struct absorption *absorption = context;

	return absorption->renumber(absorption->context, RECORD_SITE, site);
}

/*
 * Returns 0 without room. Keys with one path, site and rarity all get the same path, which is a cut
 * one if they found no room at first.
 */
static uint64_t translate_key(struct absorption *absorption, uint64_t key)
{
	struct fold *fold = absorption->fold;
	const uint32_t site = renumber_site(absorption, cell_key_site(key));

	if (!site)
		return 0;

	const struct absorbed_path *last = path_at(absorption, cell_key_path(key));
	uint32_t caller = path_is_value(last->kind) ? last->parent : cell_key_path(key);
	const struct absorbed_path *stack = path_at(absorption, caller);

	if (stack->kind == PATH_STACK)
		caller = stack->parent;

	uint32_t path = path_at(absorption, caller)->whole;

	judge_tuple(absorption, cell_key_path(key), site);
	if (stack->kind == PATH_STACK && (path || !caller))
		path = paths_with_stack(
			fold, path,
			absorption->renumber(absorption->context, RECORD_STACK, stack->subject));
	if (path && (path = with_value(fold, path, last, site)) &&
	    (word_table_find(&fold->index, group_key(key_at(key, path, site))) ||
	     (budget_room(fold) != ROOM_NONE && add_group(fold, key_at(key, path, site)))))
		return key_at(key, path, site);

	/* The calls that have no caller to name stay on the empty path. */
	path = caller ? paths_cut(fold, path_at(absorption, caller)->subject,
				  lies_inside(absorption, caller, fold_definition_at(fold, site)))
		      : 0;
	if (caller && !path)
		return 0;
	return key_at(key, with_value(fold, path, last, site) ?: path, site);
}

/*
 * ---- Records ----
 *
 * A record is emptied before its figures are added. So a reader of a live trace, who takes the
 * summaries first, may miss them but never finds them twice.
 */

static void empty_word(struct fold *fold, uint64_t offset)
{
	journal_save_range(fold, offset, WORD_BYTES);
	__atomic_store_n((uint64_t *)fold_at(fold, offset), 0, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

static bool move_cell(struct absorption *absorption, uint64_t offset)
{
	struct trace_cell *cell = fold_at(absorption->fold, offset);
	struct {
		struct trace_parent_cell parent;
		struct trace_mark marks[2];
	} copy;

	if (!cell->count)
		return true;

	uint64_t key = translate_key(absorption, cell->key);

	memcpy(&copy, cell, cell_bytes(cell_key_kind(cell->key)));
	empty_word(absorption->fold, offset + offsetof(struct trace_cell, count));
	if (key && cells_absorb(absorption->fold, key, &copy.parent.cell))
		return true;
	cell->count = copy.parent.cell.count;
	return false;
}

static bool move_history(struct absorption *absorption, uint64_t offset)
{
	struct trace_history *history = fold_at(absorption->fold, offset);
	struct history_walk entries = history_walk_over(history);
	uint32_t bytes = history->record.id;

	if (!bytes)
		return true;

	uint64_t key = translate_key(absorption, history->key);

	journal_save_range(absorption->fold, offset, sizeof(*history));
	history->record.id = 0;
	if (key && history_absorb(absorption->fold, key, entries))
		return true;
	history->record.id = bytes;
	return false;
}

static bool move_slow_call(struct absorption *absorption, uint64_t offset)
{
	struct trace_slow slow = *(struct trace_slow *)fold_at(absorption->fold, offset);
	uint64_t key = slow.key ? translate_key(absorption, slow.key) : 0;

	if (key) {
		/* A summary's catalog is not to fill up with the stacks of calls that it drops. */
		if (slow.stack && slowest_would_keep(absorption->fold, key, slow.net_ticks))
			slow.stack =
				absorption->renumber(absorption->context, RECORD_STACK, slow.stack);
		empty_word(absorption->fold, offset + offsetof(struct trace_slow, key));
		slowest_absorb(absorption->fold, key, &slow);
	}
	return key || !slow.key;
}

/* Another process's calls have the same addresses, and must not be taken for partners. */
static void keep_loose_event(struct absorption *absorption, const struct trace_loose *loose,
			     uint64_t key)
{
	struct trace_frame frame = {
		.pairing = (loose->pairing ^ absorption->pairing_salt) ?: 1,
		.start_ticks = loose->ticks,
		.site = cell_key_site(key),
		.parent_path = cell_key_path(key),
	};

	absorption->fold->has_migrants = true;
	fold_keep_loose(absorption->fold, &frame,
			loose->record.flags == LOOSE_EXIT ? LOOSE_EXIT : LOOSE_ENTRY);
}

/* Only a call that moves between threads can still find its partner. */
static bool move_loose_event(struct absorption *absorption, uint64_t offset)
{
	struct fold *fold = absorption->fold;
	struct trace_loose loose = *(struct trace_loose *)fold_at(fold, offset);

	if (!loose.pairing)
		return true;

	uint64_t key = translate_key(absorption,
				     cell_key(loose.record.id, loose.site, CELL_UNFINISHED, 0));

	if (!key)
		return false;
	empty_word(fold, offset + offsetof(struct trace_loose, pairing));
	if (fold_describe(fold, cell_key_site(key)).flags & SITE_MIGRATES)
		keep_loose_event(absorption, &loose, key);
	else if (loose.record.flags == LOOSE_IN_FLIGHT)
		cells_add(
			fold,
			cell_key(0, cell_key_site(key), CELL_IN_FLIGHT, absorption->was_cut_short),
			0);
	return true;
}

bool absorb_record(struct absorption *absorption, uint64_t offset)
{
	const struct trace_record *record = fold_at(absorption->fold, offset);

	journal_begin_step(absorption->fold);
	switch (record->kind) {
	case RECORD_CELL:
		return move_cell(absorption, offset);
	case RECORD_HISTORY:
		return move_history(absorption, offset);
	case RECORD_SLOW:
		return move_slow_call(absorption, offset);
	case RECORD_LOOSE:
		return move_loose_event(absorption, offset);
	case RECORD_INSIDE:
		inside_absorb(absorption->fold, (const struct trace_inside *)record, renumber_site,
			      absorption);
		return true;
	default:
		return true;
	}
}

/* ---- What the fold holds already ---- */

/* No definition has the number 0, so this is no value's key. */
static uint64_t subject_key(uint32_t path)
{
	return index_key(INDEX_VALUE, 0, path);
}

static bool recall_path(struct fold *fold, const struct trace_path *path)
{
	return fold_recall_path(fold, path) &&
	       (path->record.flags != PATH_VALUE ||
		word_table_add(&fold->index, &fold->host->scratch, subject_key(fold->paths.count),
			       path->subject));
}

/* Only its cells tell which function a value belongs to. */
static bool recall_cell(struct fold *fold, uint64_t offset)
{
	uint64_t key = ((const struct trace_cell *)fold_at(fold, offset))->key;

	if (paths_node(fold, cell_key_path(key))->kind == PATH_VALUE)
		paths_keep_exactly(fold, fold_definition_at(fold, cell_key_site(key)),
				   word_table_find(&fold->index, subject_key(cell_key_path(key))));
	costly_recall(fold, fold_at(fold, offset));
	return cells_recall(fold, offset) && add_group(fold, key);
}

bool absorb_recall(struct fold *fold, uint64_t offset)
{
	const struct trace_record *record = fold_at(fold, offset);

	switch (record->kind) {
	case RECORD_PATH:
		return recall_path(fold, (const struct trace_path *)record);
	case RECORD_CELL:
		return recall_cell(fold, offset);
	case RECORD_TUPLE:
		return tuples_recall(fold, offset);
	case RECORD_HISTORY:
		return history_recall(fold, offset);
	case RECORD_SLOW:
		return slowest_recall(fold, offset);
	case RECORD_INSIDE:
		return inside_recall(fold, offset);
	case RECORD_LOOSE:
		fold->loose_count++;
		return true;
	default:
		return true;
	}
}
