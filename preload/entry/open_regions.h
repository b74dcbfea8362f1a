/*
 * A thread remembers its latest open regions, so that an end knows whether its begin was timed,
 * skipped or paused. An end that finds nothing here is timed, and the fold pairs it by name.
 * Only region.c includes this.
 */
#ifndef TSCPROF_ENTRY_OPEN_REGIONS_H
#define TSCPROF_ENTRY_OPEN_REGIONS_H

#include "record/site.h"

/* In place of a site: the region is excluded or paused, or there was no room for it. */
#define NOT_RECORDED UINT32_MAX

/* Thread-local data comes out of every thread's stack, so this stays small. */
#define REMEMBERED_REGIONS 32

struct open_region {
	uint32_t wrapper; /* its index plus 1; 0 in a free place */
	uint32_t site;	  /* the twin that was recorded, or NOT_RECORDED */
};

static __thread struct open_region open_regions[REMEMBERED_REGIONS];
static __thread unsigned newest;

static inline struct open_region *remembered(unsigned age)
{
	return &open_regions[(newest - age) % REMEMBERED_REGIONS];
}

static inline uint32_t wrapper_key(uint32_t site)
{
	return (sites[site].wrapper & ~SITE_DORMANT) + 1;
}

/* The place is taken before it is filled, so that a signal handler's regions go above it. */
static inline void remember(struct open_region region)
{
	newest++;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	*remembered(0) = region;
}

static inline void forget_newest(void)
{
	remembered(0)->wrapper = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	newest--;
}

/* Returns what the latest begin of this site's region recorded, or else the site itself. */
static inline uint32_t recall(uint32_t site)
{
	for (unsigned age = 0; age < REMEMBERED_REGIONS; age++) {
		struct open_region found = *remembered(age);

		if (found.wrapper != wrapper_key(site))
			continue;
		for (; age > 0; age--)
			*remembered(age) = *remembered(age - 1);
		forget_newest();
		return found.site;
	}
	return site;
}

#endif
