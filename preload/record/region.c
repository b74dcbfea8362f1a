#include "record/region.h"
#include "base/critical.h"
#include "bind/callees.h"
#include "bind/loader.h"
#include "bind/objects.h"
#include "record/probe.h"
#include "run/run.h"
#include "shared/pause.h"

/* In a region's `site`: it is excluded, or there was no room for it. */
#define NOT_RECORDED UINT32_MAX

/*
 * A thread remembers its latest open regions, so that an end knows whether its begin was timed,
 * skipped or paused. An end that finds nothing here is timed, and the fold pairs it by name.
 */
#define REMEMBERED_REGIONS 64

struct open_region {
	uint32_t function; /* its index plus 1; 0 in a free place */
	uint32_t site;	   /* the twin that was recorded, or NOT_RECORDED */
};

static __thread struct open_region open_regions[REMEMBERED_REGIONS];
static __thread unsigned newest;

/* An end needs no site of its own, so it borrows the region's first. */
static uint32_t find_site(const char *name, uintptr_t return_address, bool is_end)
{
	struct object *caller = objects_find_code(return_address);

	if (pattern_list_excludes(&run.patterns, name, caller ? caller->path : NULL))
		return NOT_RECORDED;
	if (!loader_lock()) {
		run_count_loss(LOSS_REGIONS, 1);
		return NOT_RECORDED;
	}

	struct callee_entry *entry = callees_find_region(name, caller);
	const struct function *function = entry ? callees_function(entry, ROLE_TIMED) : NULL;
	uint32_t number = entry && is_end ? entry->first_region_site : 0;

	if (function && !number) {
		const struct site *site = site_add(function, return_address);

		number = site ? site_number(site) : 0;
		if (!entry->first_region_site)
			entry->first_region_site = number;
	}
	loader_unlock();
	if (!number)
		run_count_loss(LOSS_REGIONS, 1);
	return number ? number : NOT_RECORDED;
}

static __attribute__((noinline)) uint32_t look_up(struct tscprof_region_ *region,
						  uintptr_t return_address, bool is_end)
{
	if (critical_is_active()) {
		run_count_loss(LOSS_REGIONS, 1);
		return NOT_RECORDED;
	}

	struct detour detour = detour_begin();
	uint32_t site = find_site(region->name, site_true_caller(return_address), is_end);

	/* Pairs with known_site(), in other threads. */
	__atomic_store_n(&region->site, site, __ATOMIC_RELEASE);
	if (is_end)
		detour_end_before_exit(detour);
	else
		detour_end(detour);
	return site;
}

static inline uint32_t known_site(const struct tscprof_region_ *region)
{
	return __atomic_load_n(&region->site, __ATOMIC_ACQUIRE);
}

static inline struct open_region *remembered(unsigned age)
{
	return &open_regions[(newest - age) % REMEMBERED_REGIONS];
}

static inline uint32_t function_key(uint32_t site)
{
	return (sites[site].function & ~SITE_DORMANT) + 1;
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
	remembered(0)->function = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	newest--;
}

/* Returns what the latest begin of this site's region recorded, or else the site itself. */
static uint32_t recall(uint32_t site)
{
	for (unsigned age = 0; age < REMEMBERED_REGIONS; age++) {
		struct open_region found = *remembered(age);

		if (found.function != function_key(site))
			continue;
		for (; age > 0; age--)
			*remembered(age) = *remembered(age - 1);
		forget_newest();
		return found.site;
	}
	return site;
}

static void begin(struct tscprof_region_ *region)
{
	uint32_t site = known_site(region);

	if (!site)
		site = look_up(region, (uintptr_t)__builtin_return_address(0), false);
	if (site == NOT_RECORDED)
		return;
	if (probe_is_paused()) {
		remember((struct open_region){ function_key(site), NOT_RECORDED });
		return;
	}
	if (run.header->sample_period > 1)
		site += probe_choose_twin(&sites[site]);
	remember((struct open_region){ function_key(site), site });
	if (!probe_record_entry(event_tag(0, site, EVENT_ENTER), sites[site].is_skipped))
		callee_count_unlogged(site_function(&sites[site])->callee);
}

/* The first time here, or regions that do not nest. */
static __attribute__((noinline)) void end_slowly(struct tscprof_region_ *region,
						 uintptr_t return_address, uint64_t ticks)
{
	uint32_t site = known_site(region);

	if (!site)
		site = look_up(region, return_address, true);
	if (site != NOT_RECORDED && (site = recall(site)) != NOT_RECORDED)
		probe_record_exit(event_tag(0, site, EVENT_EXIT),
				  sites[site].is_skipped ? EVENT_SKIPPED : ticks);
	else
		recorder_settle();
}

static void end(struct tscprof_region_ *region)
{
	uint32_t site = known_site(region);
	struct open_region open = *remembered(0);

	if (site == NOT_RECORDED)
		return;
	if (__builtin_expect(!site || open.function != function_key(site), 0)) {
		end_slowly(region, (uintptr_t)__builtin_return_address(0), clock_end());
		return;
	}
	if (open.site == NOT_RECORDED) {
		forget_newest();
		return;
	}

	uint64_t ticks = sites[open.site].is_skipped ? EVENT_SKIPPED : clock_end();

	forget_newest();
	probe_record_exit(event_tag(0, open.site, EVENT_EXIT), ticks);
}

static void set_paused(int paused)
{
	pause_set(run.header, paused, clock_monotonic_raw_ns());
}

const struct tscprof_hooks_ region_hooks = { begin, end, set_paused };
