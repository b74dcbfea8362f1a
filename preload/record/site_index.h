/* Finds a site from its wrapper and return address. Readers take no lock. */
#ifndef TSCPROF_RECORD_SITE_INDEX_H
#define TSCPROF_RECORD_SITE_INDEX_H

#include "record/site.h"

struct site_index {
	uint32_t mask;
	uint32_t count;
	struct site *entries[];
};
LAYOUT_ASSERT(site_index, mask, SITE_INDEX_MASK);
LAYOUT_ASSERT(site_index, entries, SITE_INDEX_ENTRIES);

struct site *site_index_find(uint32_t wrapper, uintptr_t return_address);

/* Under LOCK_CATALOG. A successful reserve makes room for one add. */
bool site_index_reserve(void);
void site_index_add(struct site *site);

/*
 * Under LOCK_CATALOG. The site need not be there. A reader may meanwhile miss another site, so only
 * a miss under the lock is final.
 */
void site_index_remove(const struct site *site);

#endif
