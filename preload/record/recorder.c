/* The slow ways of appending an event. */
#include "record/recorder.h"
#include "base/critical.h"
#include "base/scratch.h"
#include "merge/merge.h"
#include "record/calibrate.h"
#include "record/pacing.h"
#include "record/title.h"
#include "run/clock.h"
#include "run/counter_trial.h"
#include "run/cpu_time.h"
#include "run/process.h"
#include "run/run.h"

/* The process's CPU time is read no more often than this. */
#define CPU_READING_MS 2
/* Work of ours that takes longer than this has probably lost its CPU meanwhile. */
#define SUSPECTS_PER_MS 2

#define SLICES_PER_MS 3
#define MERGE_SLICES_PER_MS 4

struct detour {
	struct discount discount;
	uint64_t entering_ticks;
};

/* What a detour is for, and when it began. */
struct errand {
	void (*work)(void *context);
	void *context;
	uint64_t start_ticks;
};

uint64_t slice_deadline(uint64_t start_ticks)
{
	return start_ticks + calibrate_ticks_per_ms() / SLICES_PER_MS;
}

static void mark_counts(struct discount *discount)
{
	if (reading_count)
		counters_mark(&current_recorder->counters, &discount->counts);
}

static void exclude_counts(const struct discount *discount)
{
	if (reading_count)
		counters_exclude_since(&current_recorder->counters, &discount->counts);
}

/*
 * Our work since `start_ticks` can have used no more CPU time than its whole spell has. For a fold
 * that is exact, since a spell begins with it.
 */
static void excuse_wait(uint64_t start_ticks, uint64_t now)
{
	const struct spell *spell = &current_recorder->spell;
	uint64_t ticks = now - start_ticks;

	if (ticks < calibrate_ticks_per_ms() / SUSPECTS_PER_MS)
		return;

	uint64_t used_ticks = spell_cpu_ticks() - spell->start_cpu_ticks;

	if (used_ticks < ticks)
		cpu_time_excuse(ticks - used_ticks);
}

/* The section has just been entered, and the clock was read before that. */
static struct detour begin_detour(uint64_t start_ticks)
{
	struct detour detour = { .discount.start_ticks = start_ticks,
				 .entering_ticks = clock_now() - start_ticks };

	mark_counts(&detour.discount);
	return detour;
}

/*
 * Signals that were held back arrive as the section ends, and their time is the program's. So the
 * clock is read before, and leaving is taken to cost what entering did, unless that was disturbed.
 */
static void discount_detour(const struct detour *detour)
{
	static __thread uint64_t least_entering_ticks;

	cpu_time_note_if_older(detour->discount.start_ticks,
			       CPU_READING_MS * calibrate_ticks_per_ms());
	title_refresh();
	exclude_counts(&detour->discount);

	uint64_t now = clock_now();

	if (!least_entering_ticks || detour->entering_ticks < least_entering_ticks)
		least_entering_ticks = detour->entering_ticks;
	if (now < detour->discount.start_ticks)
		return;
	recorder_owe(now - detour->discount.start_ticks + least_entering_ticks);
	excuse_wait(detour->discount.start_ticks, now);
}

static void run_errand(void *context)
{
	const struct errand *errand = context;
	struct detour detour = begin_detour(errand->start_ticks);

	errand->work(errand->context);
	/* A thread without a ring has no open call that could be billed. */
	if (current_recorder->ring.log)
		discount_detour(&detour);
	else
		cpu_time_add_own(calibrate_ns_since(errand->start_ticks));
}

void detour_run_before_exit(void (*work)(void *context), void *context)
{
	critical_run(run_errand, &(struct errand){ work, context, clock_now() });
}

void detour_run(void (*work)(void *context), void *context)
{
	detour_run_before_exit(work, context);
	if (!critical_is_active())
		recorder_settle();
}

void discount_begin(struct discount *discount)
{
	discount->earlier_ticks = current_recorder->discounted_ticks;
	discount->start_ticks = clock_now();
	mark_counts(discount);
}

static uint64_t own_start_ticks(const struct discount *discount)
{
	return discount->start_ticks + current_recorder->discounted_ticks - discount->earlier_ticks;
}

static uint64_t ticks_since(const struct discount *discount)
{
	exclude_counts(discount);

	uint64_t start_ticks = own_start_ticks(discount);
	uint64_t now = clock_now();

	return current_recorder->ring.log && now > start_ticks ? now - start_ticks : 0;
}

uint64_t discount_measure(const struct discount *discount)
{
	uint64_t ticks = ticks_since(discount);

	if (ticks)
		excuse_wait(own_start_ticks(discount), own_start_ticks(discount) + ticks);
	return ticks;
}

uint64_t discount_end_before_exit(const struct discount *discount)
{
	uint64_t ticks = ticks_since(discount);

	if (ticks)
		recorder_owe(ticks);
	return ticks;
}

uint64_t discount_end(const struct discount *discount)
{
	uint64_t ticks = discount_end_before_exit(discount);

	recorder_settle();
	return ticks;
}

void recorder_append_counters(enum call_side side)
{
	uint64_t readings[MAX_READINGS];

	/* A thread's counters are opened by its first event, which must so come before them. */
	if (!current_recorder->cursor)
		recorder_append(event_note(NOTE_OVERHEAD, 0));
	if (counters_read(&current_recorder->counters, side, readings))
		for (uint32_t i = 0; i < reading_count; i++)
			recorder_append(event_note(NOTE_COUNTER + i, readings[i]));
	if (side == BEFORE_CALL)
		recorder_settle();
}

void recorder_settle_slowly(void)
{
	struct recorder *recorder = current_recorder;

	/* Twice, since this note may be the one that fills the segment. */
	for (int notes = 0; notes < 2 && recorder->owed_ticks; notes++)
		recorder_append(
			event_note(NOTE_OVERHEAD, __atomic_exchange_n(&recorder->owed_ticks, 0,
								      __ATOMIC_RELAXED)));
}

static struct trace_event *skip_taken(const struct ring *ring, struct trace_event *slot)
{
	while (slot < segment_end(ring->segment) && slot->tag)
		slot++;
	return slot;
}

static uint64_t merge_slice_ticks(void)
{
	return calibrate_ticks_per_ms() / MERGE_SLICES_PER_MS ?: 1;
}

/* What can wait is done only in a detour that has time left. */
static void do_chores(uint64_t deadline_ticks)
{
	if (clock_now() < deadline_ticks)
		scratch_tidy();
	if (clock_now() < deadline_ticks)
		calibrate_if_due();
	if (clock_now() < deadline_ticks)
		merge_at_fold(merge_slice_ticks());
}

/* Returns the first of two free slots. */
static struct trace_event *make_room(struct recorder *recorder, struct trace_event *slot,
				     uint64_t deadline_ticks)
{
	struct ring *ring = &recorder->ring;

	for (;;) {
		slot = skip_taken(ring, slot);
		if (slot < segment_end(ring->segment) &&
		    skip_taken(ring, slot + 1) < segment_end(ring->segment))
			return slot;
		/* A probe that a handler holds up may yet come for this slot, after the fold. */
		if (slot < segment_end(ring->segment))
			*slot = event_note(NOTE_VOID, 0);
		if ((slot = ring_lengthen(ring)))
			continue;
		spell_end(&recorder->spell);
		pacing_consider(recorder);
		recorder_find_migrants(recorder);
		slot = ring_advance(ring, &recorder->spell, deadline_ticks);
		do_chores(deadline_ticks);
	}
}

static void mind_stops(struct recorder *recorder, struct trace_event *slot, uint64_t deadline_ticks)
{
	struct ring *ring = &recorder->ring;

	if (ring_has_reached_stop(ring, slot)) {
		if (recorder->pacer.is_due)
			pacing_switch_on(recorder);
		ring_pass_stop(ring, slot, deadline_ticks);
		recorder_retire_predecessor(recorder, deadline_ticks);
		/* A short thread is not worth a round of calibration. */
		if (ring->fold.last_ticks)
			do_chores(deadline_ticks);
	}
	if (recorder->predecessor || recorder->pacer.is_due)
		ring_stop_soon(ring, slot);
}

/* A recorder comes with the counters of the last thread that had it. */
static struct trace_event *attach_with_counters(void)
{
	bool was_own = current_recorder->is_in_use;
	struct trace_event *slot = recorder_attach();
	struct recorder *recorder = current_recorder;

	/* The first event is all that we see of the start of a raw clone's child. */
	if (recorder->number > 1)
		merge_at_new_thread(merge_slice_ticks());
	else
		merge_at_start();
	if (!reading_count || was_own || !recorder->is_in_use)
		return slot;
	counters_close(&recorder->counters);
	counters_open_for_run(&recorder->counters);
	/* A vfork child's events would go on counting the child for its parent. */
	if (!recorder->tid && counters_have_pages(&recorder->counters))
		counters_close(&recorder->counters);
	if (!recorder->counters.is_open)
		run_count_loss(LOSS_COUNTER_THREADS, 1);
	return slot;
}

static struct trace_event *claim_in_detour(uint64_t tag, const struct detour *detour)
{
	struct recorder *recorder = current_recorder;
	const uint64_t deadline_ticks = slice_deadline(detour->discount.start_ticks);
	struct trace_event *slot;

	if (recorder->ring.log) {
		/* Keeps the handlers of faults and traps away from the ring. */
		slot = __atomic_exchange_n(&recorder->cursor, NULL, __ATOMIC_SEQ_CST);
		if (!slot)
			process_withdraw_exec();
		/*
		 * A probe that a handler held up may have put back a cursor from an earlier
		 * segment.
		 */
		if (slot < recorder->ring.segment->events ||
		    slot > segment_end(recorder->ring.segment))
			slot = ring_next_slot(&recorder->ring);
	} else if (!(slot = attach_with_counters())) {
		return NULL;
	}
	recorder = current_recorder;
	slot = make_room(recorder, slot, deadline_ticks);
	mind_stops(recorder, skip_taken(&recorder->ring, slot + 1), deadline_ticks);
	discount_detour(detour);
	/* An entry is stamped after all this, and an exit was stamped before. */
	if (event_kind(tag) == EVENT_ENTER || event_kind(tag) == EVENT_TAIL) {
		*slot = event_note(NOTE_OVERHEAD, recorder->owed_ticks);
		recorder->owed_ticks = 0;
		slot = skip_taken(&recorder->ring, slot);
	}
	slot->tag = tag;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	recorder->cursor = slot + 1;
	return slot;
}

struct claim {
	uint64_t tag;
	uint64_t start_ticks;
	struct trace_event *slot;
};

static void run_claim(void *context)
{
	struct claim *claim = context;
	struct detour detour = begin_detour(claim->start_ticks);

	claim->slot = claim_in_detour(claim->tag, &detour);
}

struct trace_event *recorder_claim_slowly(uint64_t tag)
{
	if (critical_is_active() || current_recorder->has_no_ring)
		return NULL;

	struct claim claim = { .tag = tag, .start_ticks = clock_now() };

	critical_run(run_claim, &claim);
	return claim.slot;
}

enum trace_cause recorder_why_no_slot(void)
{
	return critical_is_active() ? CAUSE_RING_IN_USE : CAUSE_NO_SPACE;
}
