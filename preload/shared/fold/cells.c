#include "shared/fold/cells.h"
#include "shared/format/value_group.h"

/* ---- The index ---- */

/* Things in the index that are not cells. */
enum index_space {
	INDEX_PATH,
	INDEX_DEFINITION,
	INDEX_VALUE,
};

/* What the fold keeps about a function for the current thread. */
struct fold_definition {
	uint64_t slowest;	   /* offset of the first of its slow records */
	uint64_t slow_floor_ticks; /* A call must exceed this once the list is full. */
	uint32_t slow_count;
	uint32_t value_count;
	int64_t largest_value; /* No value that is kept exactly exceeds it. */
};

/* The bit that no cell key has. */
#define NOT_A_CELL (1ULL << (CELL_KIND_SHIFT - 1))
#define SPACE_MASK 3ULL

static uint64_t mix(uint64_t word)
{
	word *= WORD_HASH_MULTIPLIER;
	return word ^ word >> 32;
}

/* 61 bits of hash stand for the pair. Its space is exact, so a value never has the wrong type. */
static uint64_t index_key(enum index_space space, uint64_t owner, uint64_t subject)
{
	return (mix(mix(subject) + owner) & ~SPACE_MASK) | NOT_A_CELL | space;
}

static struct fold_definition *find_definition(const struct fold *fold, uint32_t definition)
{
	uint64_t position =
		word_table_find(&fold->index, index_key(INDEX_DEFINITION, 0, definition));

	return position ? (struct fold_definition *)fold->definitions.items + position - 1 : NULL;
}

/* Returns NULL without memory. The pointer lasts until the next call. */
static struct fold_definition *index_definition(struct fold *fold, uint32_t definition)
{
	const struct scratch_allocator *scratch = &fold->host->scratch;
	uint64_t key = index_key(INDEX_DEFINITION, 0, definition);
	struct fold_definition *entry = find_definition(fold, definition);

	if (entry)
		return entry;
	entry = scratch_array_add(&fold->definitions, scratch, sizeof(*entry));

	if (!entry)
		return NULL;
	if (!word_table_add(&fold->index, scratch, key, fold->definitions.count)) {
		fold->definitions.count--;
		return NULL;
	}
	*entry = (struct fold_definition){ 0 };
	return entry;
}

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

/* ---- Each definition's slowest calls ---- */

#define JOURNALED_BYTES (offsetof(struct trace_slow, next) - offsetof(struct trace_slow, key))

static uint64_t add_record(struct fold *fold, struct fold_definition *definition)
{
	struct trace_slow *slow = stream_reserve(&fold->results, RECORD_SLOW, sizeof(*slow));

	if (!slow)
		return 0;
	slow->next = definition->slowest;
	definition->slowest = stream_publish(&fold->results, &slow->record);
	definition->slow_count++;
	return definition->slowest;
}

static uint64_t quickest_record(const struct fold *fold, const struct fold_definition *definition)
{
	uint64_t quickest = 0;
	uint64_t least_ticks = UINT64_MAX;

	for (uint64_t offset = definition->slowest; offset;) {
		const struct trace_slow *slow = fold_at(fold, offset);

		if (slow->net_ticks <= least_ticks) {
			least_ticks = slow->net_ticks;
			quickest = offset;
		}
		offset = slow->next;
	}
	return quickest;
}

/* Returns the time that a call of this function must now exceed to be kept. */
static uint64_t slowest_offer(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	struct fold_definition *definition =
		index_definition(fold, fold->host->describe_site(fold, call->site).definition);

	if (!definition)
		return 0;

	bool is_full = definition->slow_count == TRACE_SLOW_CALLS;

	if (is_full && call->net_ticks <= definition->slow_floor_ticks)
		return definition->slow_floor_ticks;

	uint64_t offset =
		is_full ? quickest_record(fold, definition) : add_record(fold, definition);

	if (!offset)
		return 0;
	journal_save_range(fold, offset + offsetof(struct trace_slow, key), JOURNALED_BYTES);

	struct trace_slow *slow = fold_at(fold, offset);

	slow->key = key;
	slow->net_ticks = call->net_ticks;
	slow->raw_ticks = call->raw_ticks;
	slow->start_ticks = call->start_ticks;
	slow->value = call->value;
	if (definition->slow_count == TRACE_SLOW_CALLS) {
		slow = fold_at(fold, quickest_record(fold, definition));
		definition->slow_floor_ticks = slow->net_ticks;
	}
	return definition->slow_floor_ticks;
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
