#include "entry/region.h"
#include "base/critical.h"
#include "base/memory.h"
#include "bind/definitions.h"
#include "bind/loader.h"
#include "elf/objects.h"
#include "entry/region_names.h"
#include "record/foreign.h"
#include "record/look.h"
#include "record/probe.h"
#include "run/run.h"
#include "shared/format/pause.h"
#include <limits.h>

/*
 * A thread remembers its latest open regions, so that an end knows whether its begin was timed,
 * skipped or paused. An end that finds nothing here is timed, and the fold pairs it by name.
 */

/* In place of a site: the region is excluded, paused or skipped, or there was no room for it. */
#define NOT_RECORDED TRACE_MAX_SITES

/* Thread-local data comes out of every thread's stack, so this stays small. */
#define REMEMBERED_REGIONS 32

struct open_region {
	uint32_t wrapper; /* its index plus 1; 0 in a free place */
	uint32_t site;	  /* or NOT_RECORDED */
};

static __thread struct open_region open_regions[REMEMBERED_REGIONS];
static __thread unsigned newest;

static inline struct open_region *remembered(unsigned age)
{
	return &open_regions[(newest - age) % REMEMBERED_REGIONS];
}

static inline uint32_t wrapper_key(uint32_t site)
{
	return sites[site].wrapper + 1;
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

/*
 * With a fixed period, most begins are skipped, and their ends must be too however deep they nest.
 * So one bit stays of each region that is about to be overwritten: whether it was recorded.
 */
#define FORGOTTEN_BITS (1U << 20)

static void note_forgotten(void)
{
	struct pacer *pacer = &current_recorder->pacer;
	const struct open_region *oldest = remembered(REMEMBERED_REGIONS - 1);

	if (!oldest->wrapper || !pacing_is_on())
		return;
	if (!pacer->forgotten_regions &&
	    !(pacer->forgotten_regions = memory_map(FORGOTTEN_BITS / CHAR_BIT)))
		return;

	uint32_t bit = pacer->forgotten_count++ % FORGOTTEN_BITS;
	uint8_t *byte = &pacer->forgotten_regions[bit / CHAR_BIT];
	uint8_t mask = 1U << bit % CHAR_BIT;

	*byte = oldest->site == NOT_RECORDED ? *byte & ~mask : *byte | mask;
}

static bool forgotten_was_recorded(void)
{
	struct pacer *pacer = &current_recorder->pacer;

	if (!pacing_is_on() || !pacer->forgotten_count)
		return true;

	uint32_t bit = --pacer->forgotten_count % FORGOTTEN_BITS;

	return pacer->forgotten_regions[bit / CHAR_BIT] >> bit % CHAR_BIT & 1;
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
	return forgotten_was_recorded() ? site : NOT_RECORDED;
}

/* An end needs no site of its own, so it borrows the region's first. */
static uint32_t find_site(const char *name, uintptr_t return_address, bool is_end)
{
	struct object *caller = objects_find_code(return_address);

	if (pattern_list_excludes(&run.patterns, name, caller ? caller->path : NULL))
		return NOT_RECORDED;
	if (!loader_lock()) {
		run_count_loss(LOSS_REGIONS, !run_is_closed);
		return NOT_RECORDED;
	}

	struct bound_definition *entry = definitions_find_region(name, caller);
	const struct wrapper *wrapper = entry ? definitions_wrapper(entry, ROLE_TIMED) : NULL;
	uint32_t number = entry && is_end ? entry->first_region_site : 0;

	if (wrapper && !number) {
		const struct site *site = site_add(wrapper, return_address);

		number = site ? site_number(site) : 0;
		if (!entry->first_region_site)
			entry->first_region_site = number;
	}
	loader_unlock();
	if (!number)
		run_count_loss(LOSS_REGIONS, 1);
	return number ? number : NOT_RECORDED;
}

struct mark {
	struct tscprof_region_ *region;
	uintptr_t return_address;
	bool is_end;
	uint32_t site;
};

static void give_site(void *context)
{
	struct mark *mark = context;

	mark->site =
		find_site(mark->region->name, site_true_caller(mark->return_address), mark->is_end);
	/* Pairs with known_site(), in other threads. */
	__atomic_store_n(&mark->region->site, site_generation | mark->site, __ATOMIC_RELEASE);
}

static __attribute__((noinline)) uint32_t look_up(struct tscprof_region_ *region,
						  uintptr_t return_address, bool is_end)
{
	if (critical_is_active()) {
		run_count_loss(LOSS_REGIONS, 1);
		return NOT_RECORDED;
	}

	struct mark mark = { .region = region, .return_address = return_address, .is_end = is_end };

	if (is_end)
		detour_run_before_exit(give_site, &mark);
	else
		detour_run(give_site, &mark);
	return mark.site;
}

static inline uint32_t known_site(const struct tscprof_region_ *region)
{
	uint32_t site = __atomic_load_n(&region->site, __ATOMIC_ACQUIRE) ^ site_generation;

	return site <= NOT_RECORDED ? site : 0;
}

/* Such a region serves once, so its name remembers the first site, and the others are indexed. */
static uint32_t look_up_dynamic(struct tscprof_region_ *region, uintptr_t return_address,
				bool is_end)
{
	uint32_t *first_site = region_names_find(&region->name);
	uint32_t site = __atomic_load_n(first_site, __ATOMIC_ACQUIRE);

	if (!site) {
		site = look_up(region, return_address, is_end);
		/* Pairs with the load above, in other threads. A passing failure is not kept. */
		__atomic_store_n(first_site, known_site(region), __ATOMIC_RELEASE);
		return site;
	}
	if (site != NOT_RECORDED && !is_end) {
		const struct site *here =
			site_for(site_wrapper(&sites[site]), site_true_caller(return_address));

		site = here ? site_number(here) : site;
	}
	/* The end of a scope has only this to go by. */
	region->site = site_generation | site;
	return site;
}

static uint32_t site_of(struct tscprof_region_ *region, uintptr_t return_address, bool is_end)
{
	uint32_t site = known_site(region);

	/* A dynamic scope that began before we attached has no name any more. */
	if (site || !region->name)
		return site ?: NOT_RECORDED;
	return (region->site == TSCPROF_DYNAMIC_SITE_ ? look_up_dynamic
						      : look_up)(region, return_address, is_end);
}

static inline void record_begin(uint32_t site)
{
	remember((struct open_region){ wrapper_key(site), site });
	if (!probe_record_entry(event_tag(0, site, EVENT_ENTER)))
		definition_count_unlogged(site_wrapper(&sites[site])->definition,
					  recorder_why_no_slot());
}

static inline bool is_sampled(void)
{
	return __builtin_expect(run.header->sample_period > 1, 0);
}

static bool is_skipped(uint32_t site)
{
	struct wrapper *wrapper = &wrappers[sites[site].wrapper];

	if (!pacing_is_on() || critical_is_active())
		return false;

	struct draw draw = pacing_draw(wrapper, 0);

	if (draw.verdict == PACING_LOOK)
		look_and_append(wrapper, NULL, draw);
	return draw.verdict == PACING_SKIP;
}

static __attribute__((noinline)) void begin_otherwise(struct tscprof_region_ *region,
						      uintptr_t return_address)
{
	uint32_t site = site_of(region, return_address, false);

	if (site == NOT_RECORDED)
		return;
	if (is_sampled())
		note_forgotten();
	if (probe_is_paused() || (is_sampled() && is_skipped(site)))
		remember((struct open_region){ wrapper_key(site), NOT_RECORDED });
	else
		record_begin(site);
}

static __attribute__((noinline)) void begin_foreign(uint32_t site)
{
	if (site == NOT_RECORDED || probe_is_paused())
		return;
	if (site)
		foreign_count_call(site_wrapper(&sites[site])->definition);
	else
		run_count_loss(LOSS_FOREIGN_CALLS, 1);
}

static void begin(struct tscprof_region_ *region)
{
	uint32_t site = known_site(region);

	if (run_is_closed)
		return;
	if (foreign_is_caller())
		begin_foreign(site);
	else if (__builtin_expect(
			 !site || site == NOT_RECORDED || probe_is_paused() || is_sampled(), 0))
		begin_otherwise(region, (uintptr_t)__builtin_return_address(0));
	else
		record_begin(site);
}

/* The first time here, a pause, or regions that do not nest. */
static __attribute__((noinline)) void end_otherwise(struct tscprof_region_ *region,
						    uintptr_t return_address, uint64_t ticks)
{
	uint32_t site = site_of(region, return_address, true);

	if (site != NOT_RECORDED && (site = recall(site)) != NOT_RECORDED)
		probe_record_exit(event_tag(0, site, EVENT_EXIT), ticks);
	else
		recorder_settle();
}

/* The site that the newest begin recorded, if it was this region's; otherwise NOT_RECORDED. */
static inline uint32_t newest_begin_of(const struct tscprof_region_ *region)
{
	uint32_t site = known_site(region);
	struct open_region open = *remembered(0);

	return site && site != NOT_RECORDED && open.wrapper == wrapper_key(site) ? open.site
										 : NOT_RECORDED;
}

static inline void record_end(uint32_t site, uint64_t ticks)
{
	forget_newest();
	probe_record_exit(event_tag(0, site, EVENT_EXIT), ticks);
}

static void end(struct tscprof_region_ *region)
{
	uint32_t site = known_site(region);

	if (site == NOT_RECORDED || run_is_closed || foreign_is_caller())
		return;
	if (is_sampled() && site && remembered(0)->wrapper == wrapper_key(site) &&
	    remembered(0)->site == NOT_RECORDED) {
		forget_newest();
		return;
	}

	/* The fence waits for all that precedes it, while what follows overlaps the read. */
	uint64_t ticks = clock_end();

	if ((site = newest_begin_of(region)) != NOT_RECORDED)
		record_end(site, ticks);
	else
		end_otherwise(region, (uintptr_t)__builtin_return_address(0), ticks);
}

static void set_paused(int paused)
{
	if (!run_is_closed)
		pause_set(run.header, paused, clock_monotonic_raw_ns());
}

const struct tscprof_hooks_ region_hooks = { begin, end, set_paused };
