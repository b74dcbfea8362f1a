/* Numbers the chains of open calls, which make up the call tree. */
#include "shared/fold/fold_parts.h"
#include "shared/format/value_group.h"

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

static uint32_t number_path(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			    uint64_t subject)
{
	unsigned length = node_of(fold, parent)->length + 1U;

	if (fold->paths.count + 1 >= TRACE_MAX_PATHS || length > MAX_PATH_LENGTH)
		return 0;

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

static bool keeps_exactly(struct fold *fold, uint32_t definition, uint64_t value)
{
	uint64_t key = index_key(INDEX_VALUE, definition, value);

	if (word_table_find(&fold->index, key))
		return true;

	struct fold_definition *entry = index_definition(fold, definition);

	if (!entry || entry->value_count == VALUE_EXACT_LIMIT)
		return false;
	entry->value_count++;
	return word_table_add(&fold->index, &fold->host->scratch, key, true);
}

uint32_t paths_for_value(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t value)
{
	if (keeps_exactly(fold, definition, value))
		return find_or_add(fold, parent, PATH_VALUE, value);
	return find_or_add(fold, parent, PATH_VALUE_RANGE, value_group((int64_t)value));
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
