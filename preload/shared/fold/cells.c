#include "shared/fold/cells.h"
#include "shared/fold/index.h"
#include "shared/fold/slowest.h"
#include "shared/format/value_group.h"

/* ---- Paths: the chains of open calls, which make up the call tree ---- */

/* Only distinct functions lengthen a path, so no real one comes near this. */
#define MAX_PATH_LENGTH 8192

struct path_node {
	uint32_t parent;
	uint32_t definition;
	uint16_t length;
	bool is_recursive;
};

static const struct path_node *node_of(const struct fold *fold, uint32_t path)
{
	static const struct path_node root;

	return path ? (const struct path_node *)fold->paths.items + path - 1 : &root;
}

static uint64_t path_key(uint32_t parent, enum trace_path_kind kind, uint64_t subject)
{
	return index_key(INDEX_PATH, (uint64_t)kind << 32 | parent, subject);
}

bool paths_are_full(const struct fold *fold, uint32_t parent)
{
	return fold->paths.count + 1 >= TRACE_MAX_PATHS ||
	       node_of(fold, parent)->length >= MAX_PATH_LENGTH;
}

static uint32_t number_path(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			    uint64_t subject)
{
	if (paths_are_full(fold, parent))
		return 0;

	unsigned length = node_of(fold, parent)->length + 1U;
	struct path_node *node =
		scratch_array_add(&fold->paths, &fold->host->scratch, sizeof(*node));

	if (!node)
		return 0;
	*node = (struct path_node){
		.parent = parent,
		.definition = kind == PATH_CALL ? subject : 0,
		.length = length,
		.is_recursive = kind == PATH_RECURSIVE,
	};

	uint64_t key = path_key(parent, kind, subject);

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

static uint32_t find_or_add(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			    uint64_t subject)
{
	uint32_t path = word_table_find(&fold->index, path_key(parent, kind, subject));

	return path ? path : add_path(fold, parent, kind, subject);
}

static bool is_on_path(const struct fold *fold, uint32_t path, uint32_t definition)
{
	for (; path; path = node_of(fold, path)->parent)
		if (node_of(fold, path)->definition == definition)
			return true;
	return false;
}

uint32_t paths_enter(struct fold *fold, uint32_t parent, uint32_t definition)
{
	if (!is_on_path(fold, parent, definition))
		return find_or_add(fold, parent, PATH_CALL, definition);
	if (node_of(fold, parent)->is_recursive)
		parent = node_of(fold, parent)->parent;
	return find_or_add(fold, parent, PATH_RECURSIVE, definition);
}

bool paths_is_recursive(const struct fold *fold, uint32_t path)
{
	return node_of(fold, path)->is_recursive;
}

static bool is_kept_exactly(const struct fold *fold, uint32_t definition, uint64_t value)
{
	return word_table_find(&fold->index, index_key(INDEX_VALUE, definition, value));
}

static bool keeps_exactly(struct fold *fold, uint32_t definition, uint64_t value)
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
	if (keeps_exactly(fold, definition, value))
		return find_or_add(fold, parent, PATH_VALUE, value);
	return find_or_add(fold, parent, PATH_VALUE_RANGE, value_group((int64_t)value));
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

bool fold_adopt_path(struct fold *fold, const struct trace_path *path)
{
	return path->record.id <= fold->paths.count && path->record.flags <= PATH_VALUE_RANGE &&
	       add_path(fold, path->record.id, path->record.flags, path->subject);
}

bool fold_recall_path(struct fold *fold, const struct trace_path *path)
{
	return number_path(fold, path->record.id, path->record.flags, path->subject);
}

/* ---- Cells ---- */

static bool is_parent_cell(uint64_t key)
{
	return cell_key_kind(key) == CELL_NET;
}

static uint64_t create_cell(struct fold *fold, uint64_t key, uint64_t first_amount)
{
	size_t bytes =
		is_parent_cell(key) ? sizeof(struct trace_parent_cell) : sizeof(struct trace_cell);
	struct trace_cell *cell = stream_reserve(&fold->results, RECORD_CELL, bytes);

	if (!cell)
		return 0;
	cell->key = key;
	cell->min = cell->max = first_amount;

	uint64_t offset = stream_publish(&fold->results, &cell->record);

	/* Unindexed, the cell would be made again for each call, until the disk was full. */
	return word_table_add(&fold->index, &fold->host->scratch, key, offset) ? offset : 0;
}

/* The range needs no journal entry: a replay widens it in the same way. */
static uint64_t add_to_sums(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = word_table_find(&fold->index, key);

	if (!offset && !(offset = create_cell(fold, key, amount)))
		return 0;

	struct trace_parent_cell *parent = fold_at(fold, offset);
	struct trace_cell *cell = &parent->cell;

	journal_save(fold, offset + offsetof(struct trace_cell, count), &cell->count);
	if (is_parent_cell(key))
		journal_save(fold, offset + offsetof(struct trace_parent_cell, child_calls),
			     &parent->child_calls);
	cell->count++;
	cell->sum += amount;
	return offset;
}

uint64_t cells_add(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = add_to_sums(fold, key, amount);

	if (!offset)
		return 0;

	struct trace_cell *cell = fold_at(fold, offset);

	if (amount < cell->min)
		cell->min = amount;
	if (amount > cell->max) {
		cell->max = amount;
		cell->record.flags &= ~CELL_SETTLED;
	}
	return offset;
}

uint64_t cells_add_signed(struct fold *fold, uint64_t key, int64_t amount)
{
	uint64_t offset = add_to_sums(fold, key, amount);

	if (offset)
		cell_widen_signed(fold_at(fold, offset), amount);
	return offset;
}

uint64_t cells_add_many(struct fold *fold, uint64_t key, uint64_t count)
{
	uint64_t offset = add_to_sums(fold, key, 0);

	if (offset)
		((struct trace_cell *)fold_at(fold, offset))->count += count - 1;
	return offset;
}

uint64_t cells_add_call(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	uint64_t offset = cells_add(fold, key, call->net_ticks);

	if (!offset)
		return 0;

	struct trace_cell *cell = fold_at(fold, offset);

	if (!(cell->record.flags & CELL_SETTLED) && cell->max <= slowest_offer(fold, key, call))
		cell->record.flags |= CELL_SETTLED;
	return offset;
}
