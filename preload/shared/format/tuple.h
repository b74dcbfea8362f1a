/* Reads the fields of a tuple: all the values that were recorded of one call. */
#ifndef TSCPROF_SHARED_FORMAT_TUPLE_H
#define TSCPROF_SHARED_FORMAT_TUPLE_H

#include "shared/format/trace_format.h"
#include "shared/text/text.h"
#include <string.h>

static inline uint32_t field_words(size_t bytes)
{
	return (bytes + WORD_BYTES - 1) / WORD_BYTES;
}

/* The word after a field's head, or 0 if it has none. */
static inline uint64_t field_word(const struct trace_field *field)
{
	return field->bytes ? field->data[0] : 0;
}

/* Returns the field after `previous`, which is NULL to begin. Any words are safe as fields. */
static inline const struct trace_field *tuple_next(const struct trace_tuple *tuple,
						   const struct trace_field *previous)
{
	const uint64_t *end = tuple->words + tuple->record.id;
	const uint64_t *at =
		previous ? previous->data + field_words(previous->bytes) : tuple->words;
	const struct trace_field *field = (const struct trace_field *)at;

	return at < end && field_words(field->bytes) < end - at ? field : NULL;
}

/* The field that CELL_VALUES sums, or NULL. */
static inline const struct trace_field *tuple_first_size(const struct trace_tuple *tuple)
{
	const struct trace_field *field = NULL;

	while ((field = tuple_next(tuple, field)) && field->kind != FIELD_SIZE)
		continue;
	return field;
}

#define TUPLE_KEY_MULTIPLIER 0xbf58476d1ce4e5b9ULL

/* Never 0. */
static inline uint64_t tuple_key(const uint64_t *words, uint32_t count)
{
	uint64_t key = count;

	for (uint32_t i = 0; i < count; i++) {
		key = (key ^ words[i]) * TUPLE_KEY_MULTIPLIER;
		key = (key ^ key >> 32) * TUPLE_KEY_MULTIPLIER;
		key ^= key >> 29;
	}
	return key ?: 1;
}

/* How a pointer names the object that it leads into, in whichever process. */
static inline uint64_t tuple_object_key(const char *path,
					const struct trace_file_identity *identity)
{
	return text_hash(text_hash(TEXT_HASH_SEED, identity, sizeof(*identity)), path,
			 strlen(path)) |
	       1;
}

#endif
