#include "shared/fold/index.h"

struct fold_definition *find_definition(const struct fold *fold, uint32_t definition)
{
	uint64_t position =
		word_table_find(&fold->index, index_key(INDEX_DEFINITION, 0, definition));

	return position ? (struct fold_definition *)fold->definitions.items + position - 1 : NULL;
}

struct fold_definition *index_definition(struct fold *fold, uint32_t definition)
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
