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

/* Two bits for each open region, innermost lowest: the twin that its begin used, or this. */
#define CHOICE_BITS 2
#define CHOICE_MASK ((1U << CHOICE_BITS) - 1)
#define CHOICE_UNRECORDED 3

static __thread uint64_t open_choices;

/* An end names the region's first site, which lets the fold see most pairs at a glance. */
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

	/* Pairs with site_of(), in other threads. */
	__atomic_store_n(&region->site, site, __ATOMIC_RELEASE);
	if (is_end)
		detour_end_before_exit(detour);
	else
		detour_end(detour);
	return site;
}

static inline uint32_t site_of(struct tscprof_region_ *region, void *return_address, bool is_end)
{
	uint32_t site = __atomic_load_n(&region->site, __ATOMIC_ACQUIRE);

	return site ? site : look_up(region, (uintptr_t)return_address, is_end);
}

static void begin(struct tscprof_region_ *region)
{
	uint32_t site = probe_is_paused() ? NOT_RECORDED
					  : site_of(region, __builtin_return_address(0), false);

	if (site == NOT_RECORDED) {
		open_choices = open_choices << CHOICE_BITS | CHOICE_UNRECORDED;
		return;
	}

	unsigned twin = run.header->sample_period > 1 ? probe_choose_twin(&sites[site]) : 0;

	open_choices = open_choices << CHOICE_BITS | twin;
	if (!probe_record_entry(event_tag(0, site + twin, EVENT_ENTER), twin == TWIN_SKIPPED))
		callee_count_unlogged(site_function(&sites[site])->callee);
}

static void end(struct tscprof_region_ *region)
{
	unsigned twin = open_choices & CHOICE_MASK;
	uint64_t ticks =
		twin == CHOICE_UNRECORDED || twin == TWIN_SKIPPED ? EVENT_SKIPPED : clock_end();

	open_choices >>= CHOICE_BITS;
	if (twin == CHOICE_UNRECORDED)
		return;

	uint32_t site = site_of(region, __builtin_return_address(0), true);

	if (site != NOT_RECORDED)
		probe_record_exit(event_tag(0, site + twin, EVENT_EXIT), ticks);
}

static void set_paused(int paused)
{
	pause_set(run.header, paused, clock_monotonic_raw_ns());
}

const struct tscprof_hooks_ region_hooks = { begin, end, set_paused };
