/*
 * What this thread lately found in a registry. A job's ranks all name the same things, and would
 * otherwise spend their time queueing for its lock.
 */
#ifndef TSCPROF_TOOLS_PROFILE_REGISTRY_CACHE_H
#define TSCPROF_TOOLS_PROFILE_REGISTRY_CACHE_H

#include "profile/registry.h"

struct cache_entry;

struct cache_lookup {
	struct cache_entry *entry;
	void *item; /* NULL if it has to be looked up under the lock */
};

/* The key is as for intern_item(). */
struct cache_lookup cache_find(const struct registry *registry, const struct intern_table *table,
			       const void *key, size_t key_bytes);

/* Takes the complete item that a look-up missed, and returns it. No look-up may come between. */
void *cache_keep(struct cache_lookup lookup, void *item);

#define CACHE_FIND(registry, table, key, first_other) \
	cache_find(registry, &(registry)->table, key, offsetof(__typeof__(*(key)), first_other))

#endif
