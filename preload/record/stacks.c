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
#include "run/clock.h"
#include "run/process.h"
#include "run/run.h"
#include "stacks/capture.h"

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

/*
 * A process's first walk costs it a dozen page faults, which a run of many short processes cannot
 * pay for each. So only so many get that allowance, and later ones at the same rate. The others
 * leave all but their long calls alone, until they have lived or called enough.
 */
#define FIRST_ALLOWANCES 8
#define LONG_CALLS_PER_MS 4
#define YOUTH_MS 8
#define YOUTH_EXITS 2048

/* They cover a megabyte of stack, and are paged in only as far as that is used. */
#define LARGE_ENTRY_COUNT (1 << 16)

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
	struct discount discount;

	discount_begin(&discount);
	*stack = stack_capture(&current_recorder->stack_taker, frame, claim);
	return discount_measure(&discount);
}

uint32_t stacks_note_entry(const struct probe_frame *frame)
{
	uint32_t stack;

	if (!has_ring())
		return 0;

	uint64_t ticks = capture(frame, CLAIM_ANY_STACK, &stack);

	current_recorder->discounted_ticks += ticks;
	recorder_append(event_note(NOTE_STACK, ticks << STACK_NOTE_TICKS_SHIFT | stack));
	recorder_settle();
	return stack;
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

static uint64_t allowance_ticks(void)
{
	return calibrate_ticks_per_ms() / FIRST_ALLOWANCES_PER_MS;
}

static bool draw_allowance(uint64_t now)
{
	uint64_t *drawn = &run.header->stack_allowances;
	uint64_t earned =
		(now - run.header->start_ticks) / PARTS_OF_LIFE / (allowance_ticks() ?: 1);

	return __atomic_load_n(drawn, __ATOMIC_RELAXED) < FIRST_ALLOWANCES + earned &&
	       __atomic_add_fetch(drawn, 1, __ATOMIC_RELAXED);
}

static bool is_too_young(struct process *process, uint64_t now)
{
	uint32_t exits = __atomic_load_n(&process->slow_exits, __ATOMIC_RELAXED);

	if (process->has_stack_allowance || exits >= YOUTH_EXITS)
		return false;
	__atomic_store_n(&process->slow_exits, exits + 1, __ATOMIC_RELAXED);
	if (!exits && (process->has_stack_allowance = draw_allowance(now)))
		return false;
	return now - process->record->start_ticks < YOUTH_MS * calibrate_ticks_per_ms();
}

static bool can_afford(const struct process *process, uint64_t now)
{
	return __atomic_load_n(&process->stack_ticks, __ATOMIC_RELAXED) <
	       process->has_stack_allowance * allowance_ticks() +
		       (now - process->record->start_ticks) / PARTS_OF_LIFE;
}

/* `payer` is NULL if the call can bear the cost itself. */
static void note_exit(const struct probe_frame *frame, struct process *payer)
{
	const uint64_t discounted_ticks = current_recorder->discounted_ticks;
	uint32_t stack;

	recorder_owe(capture(frame, CLAIM_SLOW_STACK, &stack));
	if (payer)
		__atomic_add_fetch(&payer->stack_ticks,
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
	static const struct stack_host host = { site_true_caller, detour_run_before_exit };

	if (!recorder->entry_shift)
		recorder->entry_mask = mask_for(RECORDER_ENTRY_COUNT);
	stack_capture_begin_thread(&recorder->stack_taker, &host, own_stack_top);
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

/* Brings the site's copy up to date. */
static uint32_t renew_floor(struct site *site)
{
	const uint32_t floor_ticks = least_floor(site);

	if (floor_ticks != __atomic_load_n(&site->usual_ticks, __ATOMIC_RELAXED))
		__atomic_store_n(&site->usual_ticks, floor_ticks, __ATOMIC_RELAXED);
	return floor_ticks;
}

static bool lasted(uint64_t raw_ticks, unsigned calls_per_ms)
{
	return raw_ticks >= calibrate_ticks_per_ms() / calls_per_ms;
}

void stacks_consider_exit(const struct probe_frame *frame, uint64_t tag, uint64_t ticks)
{
	struct recorder *recorder = current_recorder;
	struct site *site = &sites[event_site(tag)];
	struct definition *definition = site_wrapper(site)->definition;
	struct process *process = process_if_registered();

	if (site_wrapper(site)->role == ROLE_CALIBRATION)
		renew_floor(site);
	if (!process || !recorder->ring.log || !recorder->cursor || critical_is_active() ||
	    ticks <= EVENT_SKIPPED)
		return;

	const struct trace_event *entry = *stacks_entry_of(tag);
	const bool is_known = entry && entry->tag + EVENT_EXIT == tag;
	/* Unless its place was taken, an entry that has gone is thousands of calls old. */
	const uint64_t raw_ticks = is_known ? ticks - entry->ticks : UINT64_MAX;
	const bool is_leaf = is_known && entry + 1 + reading_count == recorder->cursor &&
			     entry->ticks > EVENT_SKIPPED;

	if (is_too_young(process, ticks) && !(is_known && lasted(raw_ticks, LONG_CALLS_PER_MS)))
		return;
	if (entry && !is_known && !recorder->has_asked_for_entries) {
		recorder->has_asked_for_entries = true;
		detour_run_before_exit(enlarge_entries, recorder);
	}

	const uint32_t floor_ticks = renew_floor(site);

	if (raw_ticks <= floor_ticks || (floor_ticks == UINT32_MAX && definition->has_stacks))
		return;
	if (is_leaf)
		offer_leaf(definition, saturated(raw_ticks));
	if (lasted(raw_ticks, SHORT_CALLS_PER_MS) &&
	    (is_leaf ||
	     recorder->stack_taker.bounds.own_end - arch_stack_pointer(frame) < SHALLOW_BYTES))
		note_exit(frame, NULL);
	else if (can_afford(process, ticks))
		note_exit(frame, process);
}
