/* Keys and per-function entries of the fold's private index. */
#include "shared/fold/fold_parts.h"

/* The bit that no cell key has. */
#define NOT_A_CELL (1ULL << (CELL_KIND_SHIFT - 1))
#define SPACE_MASK 3ULL

static uint64_t mix(uint64_t word)
{
	word = (word ^ word >> 32) * WORD_HASH_MULTIPLIER;
	word = (word ^ word >> 29) * WORD_HASH_MULTIPLIER;
	return word ^ word >> 32;
}

/* 61 bits of hash stand for the pair. Its space is exact, so a value never has the wrong type. */
uint64_t index_key(enum index_space space, uint64_t owner, uint64_t subject)
{
	return (mix(mix(subject) + owner) & ~SPACE_MASK) | NOT_A_CELL | space;
}

struct fold_definition *index_definition(struct fold *fold, uint32_t definition)
{
	const struct scratch_allocator *scratch = &fold->host->scratch;
	uint64_t key = index_key(INDEX_DEFINITION, 0, definition);
	uint64_t position = word_table_find(&fold->index, key);

	if (position)
		return (struct fold_definition *)fold->definitions.items + position - 1;

	struct fold_definition *entry =
		scratch_array_add(&fold->definitions, scratch, sizeof(*entry));

	if (!entry)
		return NULL;
	if (!word_table_add(&fold->index, scratch, key, fold->definitions.count)) {
		fold->definitions.count--;
		return NULL;
	}
	*entry = (struct fold_definition){ 0 };
	return entry;
}
