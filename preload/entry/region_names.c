#include "entry/region_names.h"
#include "base/memory.h"
#include "shared/text/text.h"
#include <string.h>

/* A name that holds a request's id must not use up the wrappers, or grow the trace for ever. */
#define MAX_NAMES 4096
#define OTHER_NAMES "(other names)"

#define SLOTS (2 * MAX_NAMES)

static struct {
	uint64_t key; /* A name is known by its hash alone, as is every region. */
	uint32_t word;
} slots[SLOTS] MEMORY_LARGE;

static uint32_t name_count;
static uint32_t others_word;

static bool admit_name(void)
{
	return __atomic_load_n(&name_count, __ATOMIC_RELAXED) < MAX_NAMES &&
	       __atomic_fetch_add(&name_count, 1, __ATOMIC_RELAXED) < MAX_NAMES;
}

uint32_t *region_names_find(const char **name)
{
	uint64_t key = text_hash(TEXT_HASH_SEED, *name, strlen(*name)) ?: 1;
	bool is_admitted = false;

	for (size_t i = word_hash(key) % SLOTS;; i = (i + 1) % SLOTS) {
		uint64_t found = __atomic_load_n(&slots[i].key, __ATOMIC_RELAXED);

		if (!found && !is_admitted && !(is_admitted = admit_name())) {
			*name = OTHER_NAMES;
			return &others_word;
		}
		if (!found && __atomic_compare_exchange_n(&slots[i].key, &found, key, false,
							  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			found = key;
		if (found == key)
			return &slots[i].word;
	}
}
