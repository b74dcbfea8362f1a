/*
 * Only the fold knows which calls are the slowest, and by then their stacks are gone. So each
 * function has a floor: a duration that TRACE_SLOW_CALLS of its calls in this process are known to
 * have reached. An exit comes here only if its call lasted longer than its site's copy of that.
 * Threads race on floors, but whatever they store is true.
 */
#include "record/stacks.h"
#include "base/critical.h"
#include "base/memory.h"
#include "record/calibrate.h"
#include "record/stack_capture.h"
#include "run/clock.h"
#include "run/process.h"

/*
 * At first, every call is among the slowest so far, and so is each that a deep recursion returns
 * from. A call that is short, or else has others inside it and lies deep, gets a stack only while
 * such stacks have taken less than a first allowance plus one part in so many of the process's
 * life.
 */
#define SHORT_CALLS_PER_MS 50
#define SHALLOW_BYTES (64 << 10)
#define FIRST_ALLOWANCES_PER_MS 4
#define PARTS_OF_LIFE 128

/* They cover a megabyte of stack, and are paged in only as far as that is used. */
#define LARGE_ENTRY_COUNT (1 << 16)

static uint64_t spent_ticks;

/* A thread's first event gives it a ring, and tells it where its stack is. */
static bool has_ring(void)
{
	if (!current_recorder->cursor)
		recorder_append(event_note(NOTE_OVERHEAD, 0));
	return current_recorder->cursor;
}

/* Returns the ticks that it took, which are still to be noted. */
static inline uint64_t capture(const struct probe_frame *frame, enum stack_claim claim,
			       uint32_t *stack)
{
	const uint64_t discounted_ticks = current_recorder->discounted_ticks;
	struct discount discount;

	discount_begin(&discount);
	*stack = stack_capture(frame, claim);
	/* Any detour on the way is owed already. */
	discount.start_ticks += current_recorder->discounted_ticks - discounted_ticks;
	return discount_measure(&discount);
}

void stacks_note_entry(const struct probe_frame *frame)
{
	uint32_t stack;

	if (!has_ring())
		return;

	uint64_t ticks = capture(frame, CLAIM_ANY_STACK, &stack);

	current_recorder->discounted_ticks += ticks;
	recorder_append(event_note(NOTE_STACK, ticks << STACK_NOTE_TICKS_SHIFT | stack));
	recorder_settle();
}

/* ---- Floors ---- */

static uint32_t saturated(uint64_t ticks)
{
	return ticks < UINT32_MAX ? ticks : UINT32_MAX;
}

static void raise_floor(struct definition *definition, uint32_t ticks)
{
	if (ticks > __atomic_load_n(&definition->floor_ticks, __ATOMIC_RELAXED))
		__atomic_store_n(&definition->floor_ticks, ticks, __ATOMIC_RELAXED);
}

void stacks_raise_floor(struct fold *fold, uint32_t site, uint64_t ticks)
{
	(void)fold;
	raise_floor(site_wrapper(&sites[site])->definition, saturated(ticks));
}

/*
 * The first fold may be thousands of calls away. A call with no event inside needs none to tell its
 * net time, so the longest such calls raise the floor at once.
 */
static void offer_leaf(struct definition *definition, uint32_t ticks)
{
	uint32_t *longest = __atomic_load_n(&definition->longest_leaves, __ATOMIC_ACQUIRE);
	uint32_t least[2] = { UINT32_MAX, UINT32_MAX };
	unsigned position = 0;

	if (!longest)
		return;
	for (unsigned i = 0; i < TRACE_SLOW_CALLS; i++) {
		uint32_t other = __atomic_load_n(&longest[i], __ATOMIC_RELAXED);

		least[1] = other < least[0] ? least[0] : other < least[1] ? other : least[1];
		position = other < least[0] ? i : position;
		least[0] = other < least[0] ? other : least[0];
	}
	if (ticks <= least[0])
		return;
	__atomic_store_n(&longest[position], ticks, __ATOMIC_RELAXED);
	raise_floor(definition, ticks < least[1] ? ticks : least[1]);
}

static uint32_t floor_of(const struct site *site)
{
	const struct wrapper *wrapper = site_wrapper(site);

	return wrapper->definition->has_stacks || wrapper->role == ROLE_CALIBRATION
		       ? UINT32_MAX
		       : __atomic_load_n(&wrapper->definition->floor_ticks, __ATOMIC_RELAXED);
}

/* One exit also ends the tail calls that its function has made. */
static uint32_t least_floor(const struct site *site)
{
	uint32_t least = floor_of(site);

	while ((site = site_next_tail(site)))
		least = floor_of(site) < least ? floor_of(site) : least;
	return least;
}

/* ---- Exits ---- */

static bool can_afford(uint64_t now)
{
	const struct process *process = process_if_registered();

	return process && __atomic_load_n(&spent_ticks, __ATOMIC_RELAXED) <
				  calibrate_ticks_per_ms() / FIRST_ALLOWANCES_PER_MS +
					  (now - process->record->start_ticks) / PARTS_OF_LIFE;
}

static void note_exit(const struct probe_frame *frame, bool is_charged)
{
	const uint64_t discounted_ticks = current_recorder->discounted_ticks;
	uint32_t stack;

	recorder_owe(capture(frame, CLAIM_SLOW_STACK, &stack));
	if (is_charged)
		__atomic_add_fetch(&spent_ticks,
				   current_recorder->discounted_ticks - discounted_ticks,
				   __ATOMIC_RELAXED);
	if (stack)
		recorder_append(event_note(NOTE_STACK, stack));
}

static uintptr_t mask_for(size_t entry_count)
{
	return (entry_count - 1) * sizeof(void *);
}

void stacks_begin_thread(struct recorder *recorder, uintptr_t own_stack_top)
{
	if (!recorder->entry_shift)
		recorder->entry_mask = mask_for(RECORDER_ENTRY_COUNT);
	recorder->stack_bounds = stack_bounds_from_top(own_stack_top);
	stack_capture_begin_thread(&recorder->stack_taker);
}

static void enlarge_entries(void *context)
{
	struct recorder *recorder = context;
	const char *table = memory_map(LARGE_ENTRY_COUNT * sizeof(void *));

	if (!table)
		return;
	/* A probe that a handler holds up may see the old mask with the new shift, which is safe.
	 */
	recorder->entry_shift = (uintptr_t)table - (uintptr_t)recorder->entries;
	recorder->entry_mask = mask_for(LARGE_ENTRY_COUNT);
}

void stacks_consider_exit(const struct probe_frame *frame, uint64_t tag, uint64_t ticks)
{
	struct recorder *recorder = current_recorder;
	struct site *site = &sites[event_site(tag)];
	const uint32_t floor_ticks = least_floor(site);
	const struct trace_event *entry = *stacks_entry_of(tag);
	const bool is_known = entry && entry->tag + EVENT_EXIT == tag;

	if (floor_ticks != __atomic_load_n(&site->usual_ticks, __ATOMIC_RELAXED))
		__atomic_store_n(&site->usual_ticks, floor_ticks, __ATOMIC_RELAXED);
	if (!recorder->ring.log || !recorder->cursor || critical_is_active() ||
	    ticks <= EVENT_SKIPPED)
		return;

	/* Unless its place was taken, an entry that has gone is thousands of calls old. */
	const uint64_t raw_ticks = is_known ? ticks - entry->ticks : UINT64_MAX;
	const bool is_leaf =
		is_known && entry + 1 == recorder->cursor && entry->ticks > EVENT_SKIPPED;
	const bool is_free =
		raw_ticks >= calibrate_ticks_per_ms() / SHORT_CALLS_PER_MS &&
		(is_leaf ||
		 recorder->stack_bounds.own_end - arch_stack_pointer(frame) < SHALLOW_BYTES);

	if (entry && !is_known && !recorder->has_asked_for_entries) {
		recorder->has_asked_for_entries = true;
		detour_run_before_exit(enlarge_entries, recorder);
	}
	if (raw_ticks <= floor_ticks ||
	    (floor_ticks == UINT32_MAX && site_wrapper(site)->definition->has_stacks))
		return;
	if (is_leaf)
		offer_leaf(site_wrapper(site)->definition, saturated(raw_ticks));
	if (is_free || can_afford(ticks))
		note_exit(frame, !is_free);
}
