#include "record/site_index.h"
#include "base/memory.h"

#define FIRST_ENTRIES 512
/* A second probe is a mispredicted branch, so the table stays this sparse. */
#define ENTRIES_PER_SITE 4

static union {
	struct site_index index;
	char with_one_entry[sizeof(struct site_index) + sizeof(struct site *)];
} empty;

/* The assembly probes read it too. */
struct site_index *site_index = &empty.index;

/* While the index grows, each new site has this many of its entries copied into the larger one. */
#define COPIED_PER_SITE FIRST_ENTRIES

static struct site_index *larger;
static uint32_t copied;

static uint32_t hash(uint32_t wrapper, uintptr_t return_address)
{
	return (wrapper * SITE_HASH_MULTIPLIER + (uint32_t)return_address) * SITE_HASH_MULTIPLIER >>
	       SITE_HASH_SHIFT;
}

static uint32_t home_of(const struct site *site)
{
	return hash(site->wrapper, site->return_address);
}

struct site *site_index_find(uint32_t wrapper, uintptr_t return_address)
{
	const struct site_index *index = __atomic_load_n(&site_index, __ATOMIC_ACQUIRE);

	for (uint32_t i = hash(wrapper, return_address);; i++) {
		struct site *site =
			__atomic_load_n(&index->entries[i & index->mask], __ATOMIC_ACQUIRE);

		if (!site || (site->return_address == return_address && site->wrapper == wrapper))
			return site;
	}
}

/* Returns the number of its entry. */
static uint32_t place(struct site_index *index, struct site *site)
{
	uint32_t i = home_of(site);

	while (index->entries[i & index->mask])
		i++;
	index->count++;
	/* Pairs with site_index_find() and the probes: a site is whole before it is found. */
	__atomic_store_n(&index->entries[i & index->mask], site, __ATOMIC_RELEASE);
	return i & index->mask;
}

static void grow_a_little(void)
{
	const struct site_index *old = site_index;

	for (int i = 0; i < COPIED_PER_SITE && copied <= old->mask; i++, copied++)
		if (old->entries[copied])
			place(larger, old->entries[copied]);
	if (copied <= old->mask)
		return;
	/* The old table is never freed: a probe may be reading it at any time. */
	__atomic_store_n(&site_index, larger, __ATOMIC_RELEASE);
	larger = NULL;
	copied = 0;
}

bool site_index_reserve(void)
{
	const struct site_index *old = site_index;
	uint32_t entries = old->mask ? 2 * (old->mask + 1) : FIRST_ENTRIES;

	if (!larger && old->count * ENTRIES_PER_SITE < old->mask)
		return true;
	if (!larger && !(larger = memory_keep(sizeof(*larger) + entries * sizeof(struct site *))))
		return false;
	larger->mask = entries - 1;
	grow_a_little();
	return true;
}

void site_index_add(struct site *site)
{
	if (place(site_index, site) < copied)
		place(larger, site);
}

void site_index_remove(const struct site *site)
{
	while (larger)
		grow_a_little();

	struct site_index *index = site_index;
	uint32_t mask = index->mask;
	uint32_t gap = home_of(site);

	for (; index->entries[gap & mask] != site; gap++)
		if (!index->entries[gap & mask])
			return;
	/*
	 * A search ends at an empty entry, so each site that was placed beyond the gap moves into
	 * it.
	 */
	for (uint32_t i = gap + 1; index->entries[i & mask]; i++) {
		struct site *next = index->entries[i & mask];

		if (((i - home_of(next)) & mask) >= i - gap) {
			__atomic_store_n(&index->entries[gap & mask], next, __ATOMIC_RELEASE);
			gap = i;
		}
	}
	__atomic_store_n(&index->entries[gap & mask], NULL, __ATOMIC_RELEASE);
	index->count--;
}
