#include "record/site.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/tables.h"
#include "base/untrusted.h"
#include "elf/objects.h"
#include "elf/stack_walk.h"
#include "record/probe.h"
#include "record/site_index.h"
#include "run/catalog.h"
#include "run/run.h"
#include "shared/format/event.h"
#include "shared/format/value_type.h"

#if ARCH_COUNTDOWN_STUB_BYTES != ARCH_WRAPPER_STUB_BYTES
_Static_assert(ARCH_COUNTDOWN_STUB_BYTES == TRACE_COUNTDOWN_STUB_BYTES,
	       "readers bill samples by it");
#endif

/* What the probes do not need, kept out of their cache lines. */
struct site_origin {
	struct object *caller;
	struct trace_site *record; /* NULL for a site that records nothing in the trace */
	uint32_t previous_of_caller;
	uint32_t previous_of_wrapper;
	uint32_t next_tail;
};
_Static_assert(sizeof(struct site_origin) == SITE_ORIGIN_BYTES, "SITE_ORIGIN_BYTES");

extern struct site_origin origins[TRACE_MAX_SITES] __asm__("site_origins")
	__attribute__((visibility("hidden")));

/* The catalog numbers sites from 1 upwards. Those that it never hears of grow down from the top. */
static uint32_t first_private = TRACE_MAX_SITES;
static uint32_t migration_count;

uint32_t site_generation MEMORY_LASTING;
static uint32_t retired_count MEMORY_LASTING;
/* By return address, the first of a list of retired sites that `previous_of_caller` links. */
static struct word_table retired;
/* In place of a return address, for the sites to which no call can return. */
#define ANY_ADDRESS 1

/* Where a new site is, and how its calls get through. */
struct site_plan {
	const struct wrapper *wrapper;
	uintptr_t return_address;
	struct object *caller;
	const struct site *base; /* whose function made this tail call */
	uintptr_t called;	 /* for a patched function, what the call instruction names, or 0 */
	bool is_private;
	uint8_t route;
};

bool sites_are_full(void)
{
	return catalog_site_count() + 1 >= first_private;
}

void sites_touch_code(void)
{
	for (uintptr_t at = page_floor(site_stub(&sites[0]));
	     at <= site_stub(&sites[catalog_site_count()]); at += page_bytes)
		memory_touch(at);
	memory_touch((uintptr_t)arch_leave);
	memory_touch((uintptr_t)arch_enter_general);
	memory_touch((uintptr_t)probe_leave);
}

static uint8_t probe_of(const struct wrapper *wrapper)
{
	if (wrapper->definition->flags & DEFINITION_REGION)
		return PROBE_REGION;
	return wrapper->is_detailed ? PROBE_DETAILED : PROBE_PLAIN;
}

static bool fill(const struct site_plan *plan, uint32_t number)
{
	struct definition *definition = plan->wrapper->definition;

	struct site *site = &sites[number];

	/* Field by field, since a call may be returning through a retired site even now. */
	origins[number] = (struct site_origin){ .caller = plan->caller };
	site->target = plan->wrapper->target;
	site->return_address = plan->return_address;
	site->wrapper = plan->wrapper - wrappers;
	site->tag = event_tag(0, number, plan->base ? EVENT_TAIL : EVENT_ENTER);
	site->route = plan->route;
	site->may_skip = !definition->patch_rules || plan->called == definition->address;
	site->usual_ticks = 0;
	memory_touch(site_stub(site));
	if (plan->is_private)
		return true;
	if (!definition->longest_leaves && !definition->has_stacks)
		__atomic_store_n(&definition->longest_leaves,
				 memory_keep(TRACE_SLOW_CALLS * sizeof(uint32_t)),
				 __ATOMIC_RELEASE);
	origins[number].record = catalog_add_site(
		number, definition, plan->caller, site_true_caller(plan->return_address),
		probe_of(plan->wrapper) | (plan->base ? SITE_TAIL : 0) |
			(definition->has_stacks ? SITE_HAS_STACKS : 0),
		plan->base ? site_number(plan->base) : 0);
	if (origins[number].record && plan->wrapper->has_countdown_stub)
		origins[number].record->countdown_stub =
			wrapper_stub(plan->wrapper) - objects_own()->load_bias;
	if (origins[number].record && !definition->first_site)
		definition->first_site = number;
	return origins[number].record;
}

static bool goes_unrecorded(const struct site_plan *plan)
{
	const struct definition *definition = plan->wrapper->definition;
	uintptr_t from = plan->base ? site_wrapper(plan->base)->definition->address
				    : plan->return_address - 1;

	/* A skipped call that jumps on leaves no stub as the return address. */
	if (plan->called && plan->called != definition->address)
		from = plan->called;
	/* The rest of a function that the compiler split is no new call. */
	if (definition->patch_rules && definition->patch_rules->continues_call(definition, from))
		return true;
	return plan->wrapper->role == ROLE_TIMED_FROM_EXECUTABLE &&
	       (plan->base || !plan->caller || !plan->caller->is_executable);
}

/*
 * A library's sites move with it, so it must not be given those of code that has taken its place.
 */
static struct object *caller_at(uintptr_t return_address)
{
	struct object *object = objects_find_code(return_address);

	return object && object->is_permanent ? object : objects_find_readable_code(return_address);
}

static struct site_plan plan_site(const struct wrapper *wrapper, uintptr_t return_address)
{
	struct site_plan plan = {
		.wrapper = wrapper,
		.return_address = return_address,
		.base = site_of_stub(return_address),
		.is_private = wrapper->role == ROLE_CALIBRATION,
		.route = ROUTE_STUB,
	};

	plan.caller =
		plan.base ? origins[site_number(plan.base)].caller : caller_at(return_address);
	if (wrapper->definition->patch_rules && run.may_skip && !plan.base)
		plan.called = stack_walk_called(return_address);
	if (goes_unrecorded(&plan)) {
		plan.route = ROUTE_UNRECORDED;
		plan.is_private = true;
	} else if (plan.base) {
		plan.route = ROUTE_TAIL;
	}
	return plan;
}

/*
 * A tail call from a call that an earlier attach left open cannot be timed. That site records no
 * exit, and no exception gets through a second stub in the same frame.
 */
static bool is_retired_stub(uintptr_t return_address)
{
	const struct site *base = site_of_stub(return_address);

	return base && __atomic_load_n(&base->is_retired, __ATOMIC_ACQUIRE);
}

bool site_would_record(const struct wrapper *wrapper, uintptr_t return_address)
{
	if (is_retired_stub(return_address))
		return true;

	const struct site *site = site_index_find(wrapper - wrappers, return_address);

	return (site ? site->route : plan_site(wrapper, return_address).route) != ROUTE_UNRECORDED;
}

static void add_to_lists(uint32_t number)
{
	struct site_origin *origin = &origins[number];
	struct wrapper *wrapper = &wrappers[sites[number].wrapper];

	origin->previous_of_wrapper = wrapper->last_site;
	wrapper->last_site = number;
	/* A tail call's site is found by its base's stub, which never moves. */
	if (origin->caller && !site_of_stub(sites[number].return_address)) {
		origin->previous_of_caller = origin->caller->last_site;
		origin->caller->last_site = number;
	}
}

/* Returns 0 if there is none. */
static uint32_t take_retired(uintptr_t return_address)
{
	uint32_t number = retired.count ? word_table_find(&retired, return_address) : 0;

	if (number)
		word_table_set(&retired, &memory_scratch, return_address,
			       origins[number].previous_of_caller);
	return number;
}

static uint32_t next_number(const struct site_plan *plan)
{
	if (plan->is_private)
		return first_private - 1;
	return take_retired(plan->return_address) ?:
	       take_retired(ANY_ADDRESS)	  ?: catalog_site_count() + 1;
}

static void add_tail(uint32_t base, uint32_t number)
{
	origins[number].next_tail = origins[base].next_tail;
	/* Pairs with site_next_tail(). */
	__atomic_store_n(&origins[base].next_tail, number, __ATOMIC_RELEASE);
	__atomic_store_n(&sites[base].usual_ticks, 0, __ATOMIC_RELAXED);
}

const struct site *site_next_tail(const struct site *site)
{
	uint32_t next = __atomic_load_n(&origins[site_number(site)].next_tail, __ATOMIC_ACQUIRE);

	return next ? &sites[next] : NULL;
}

static struct site *create(const struct wrapper *wrapper, uintptr_t return_address)
{
	if (sites_are_full() || !site_index_reserve())
		return NULL;

	struct site_plan plan = plan_site(wrapper, return_address);

	if (!plan.is_private && (run_is_closed || definition_reads_caller(wrapper->definition)))
		return NULL;

	uint32_t number = next_number(&plan);

	if (!tables_open(&sites[number], sizeof(*sites)) ||
	    !tables_open(&origins[number], sizeof(*origins)))
		return NULL;
	first_private -= plan.is_private;
	if (!fill(&plan, number))
		return NULL;
	/* Pairs with probe_leave(): the trace knows the site before any exit names it. */
	__atomic_store_n(&sites[number].is_retired, false, __ATOMIC_RELEASE);
	__atomic_store_n(&sites[number].leaves_in_c, definition_has_result(wrapper->definition),
			 __ATOMIC_RELEASE);
	add_to_lists(number);
	if (plan.route == ROUTE_TAIL)
		add_tail(site_number(plan.base), number);
	site_index_add(&sites[number]);
	return &sites[number];
}

struct site *site_add(const struct wrapper *wrapper, uintptr_t return_address)
{
	lock_take(LOCK_CATALOG);

	struct site *site = site_index_find(wrapper - wrappers, return_address);

	if (!site)
		site = create(wrapper, return_address);
	lock_release(LOCK_CATALOG);
	return site;
}

struct site_request {
	const struct wrapper *wrapper;
	uintptr_t return_address;
	struct site *site;
};

static void add_requested(void *context)
{
	struct site_request *request = context;

	request->site = site_add(request->wrapper, request->return_address);
}

/* A call that is not to be counted at all still gets a site, which says so. */
static bool is_known_to_stay_untimed(const struct wrapper *wrapper, uintptr_t return_address)
{
	return wrapper->definition->reads_caller &&
	       (wrapper->role != ROLE_TIMED_FROM_EXECUTABLE ||
		object_holds_code(objects_first(), return_address));
}

struct site *site_for(const struct wrapper *wrapper, uintptr_t return_address)
{
	struct site *site = site_index_find(wrapper - wrappers, return_address);

	if (site)
		return site;
	if (wrapper->role == ROLE_CALIBRATION)
		return site_add(wrapper, return_address);

	const struct patch_rules *rules = wrapper->definition->patch_rules;

	if (critical_is_active() || sites_are_full() || is_retired_stub(return_address) ||
	    is_known_to_stay_untimed(wrapper, return_address) ||
	    (rules && rules->keeps_return_address(return_address)))
		return NULL;

	struct site_request request = { .wrapper = wrapper, .return_address = return_address };

	detour_run(add_requested, &request);
	return request.site;
}

enum trace_cause site_why_none(const struct wrapper *wrapper, uintptr_t return_address)
{
	const struct patch_rules *rules = wrapper->definition->patch_rules;

	if (wrapper->definition->reads_caller)
		return CAUSE_CALLEE;
	if (is_retired_stub(return_address))
		return CAUSE_CALLER;
	if (critical_is_active())
		return CAUSE_RING_IN_USE;
	if (sites_are_full())
		return CAUSE_NO_SITE;
	return rules && rules->keeps_return_address(return_address) ? CAUSE_CALLER : CAUSE_NO_SPACE;
}

void sites_withdraw(const struct object *caller)
{
	lock_take(LOCK_CATALOG);
	for (uint32_t at = caller->last_site; at; at = origins[at].previous_of_caller)
		site_index_remove(&sites[at]);
	lock_release(LOCK_CATALOG);
}

void sites_restore(const struct object *caller, uintptr_t distance)
{
	lock_take(LOCK_CATALOG);
	for (uint32_t at = caller->last_site; at; at = origins[at].previous_of_caller) {
		/* A thread that was adding one during the withdrawal has left it in the index. */
		site_index_remove(&sites[at]);
		sites[at].return_address += distance;
		if (site_index_reserve())
			site_index_add(&sites[at]);
	}
	lock_release(LOCK_CATALOG);
}

void sites_set_target(struct wrapper *wrapper, uintptr_t target)
{
	lock_take(LOCK_CATALOG);
	wrapper->target = target;
	for (uint32_t at = wrapper->last_site; at; at = origins[at].previous_of_wrapper)
		sites[at].target = target;
	lock_release(LOCK_CATALOG);
}

void sites_retire(void)
{
	lock_take(LOCK_CATALOG);
	retired_count = catalog_site_count();
	for (uint32_t number = 1; number <= retired_count; number++) {
		sites[number].is_retired = true;
		__atomic_store_n(&sites[number].leaves_in_c, true, __ATOMIC_RELEASE);
	}
	lock_release(LOCK_CATALOG);
}

void sites_recall(void)
{
	site_generation += 2 * TRACE_MAX_SITES;
	word_table_init(&retired);
	catalog_inherit_sites(retired_count);
	for (uint32_t number = retired_count; number; number--) {
		const struct site *site = &sites[number];
		uintptr_t key =
			site->route == ROUTE_STUB && untrusted_is_readable(site->return_address, 1)
				? site->return_address
				: ANY_ADDRESS;

		origins[number] = (struct site_origin){ .previous_of_caller =
								word_table_find(&retired, key) };
		word_table_set(&retired, &memory_scratch, key, number);
	}
}

struct fold_site site_describe(uint32_t number)
{
	const struct trace_site *record = origins[number].record;

	if (!record)
		return (struct fold_site){ 0 };
	return (struct fold_site){
		.definition = record->definition,
		.base_site = record->base_site,
		.flags = record->record.flags,
		.definition_flags = site_wrapper(&sites[number])->definition->flags,
		.has_tuples = site_wrapper(&sites[number])->definition->value_plan,
		.has_no_entry_value = value_is_never_at_entry(
			site_wrapper(&sites[number])->definition->value_source),
	};
}

void site_mark_migrating(uint32_t number)
{
	uint8_t *flags = &origins[number].record->record.flags;

	if (!(__atomic_fetch_or(flags, SITE_MIGRATES, __ATOMIC_SEQ_CST) & SITE_MIGRATES))
		__atomic_add_fetch(&migration_count, 1, __ATOMIC_SEQ_CST);
}

uint32_t sites_migration_count(void)
{
	return __atomic_load_n(&migration_count, __ATOMIC_ACQUIRE);
}
