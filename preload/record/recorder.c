/* The slow ways of appending an event. */
#include "record/recorder.h"
#include "base/critical.h"
#include "record/calibrate.h"
#include "run/clock.h"

struct detour detour_begin(void)
{
	uint64_t start_ticks = clock_now();

	critical_enter();
	return (struct detour){ start_ticks, clock_now() - start_ticks };
}

/*
 * Signals that were held back arrive as the section ends, and their time is the program's. So the
 * clock is read before, and leaving is taken to cost what entering did, unless that was disturbed.
 */
static uint64_t detour_ticks(struct detour detour)
{
	static __thread uint64_t least_entering_ticks;
	uint64_t now = clock_now();

	if (!least_entering_ticks || detour.entering_ticks < least_entering_ticks)
		least_entering_ticks = detour.entering_ticks;
	return now < detour.start_ticks ? 0 : now - detour.start_ticks + least_entering_ticks;
}

void detour_end_before_exit(struct detour detour)
{
	/* A thread without a ring has no open call that could be billed. */
	if (current_recorder->ring.log)
		current_recorder->owed_ticks += detour_ticks(detour);
	critical_leave();
}

void detour_end(struct detour detour)
{
	detour_end_before_exit(detour);
	if (!critical_is_active())
		recorder_settle();
}

void recorder_discount_since(uint64_t start_ticks)
{
	uint64_t now = clock_now();

	if (current_recorder->ring.log && now > start_ticks)
		current_recorder->owed_ticks += now - start_ticks;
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
	while (slot < &ring->segment->end && slot->tag)
		slot++;
	return slot;
}

/* Returns the first of two free slots. */
static struct trace_event *make_room(struct ring *ring, struct trace_event *slot)
{
	for (;;) {
		slot = skip_taken(ring, slot);
		if (slot < &ring->segment->end && skip_taken(ring, slot + 1) < &ring->segment->end)
			return slot;
		slot = ring_advance(ring);
		calibrate_if_due();
	}
}

static struct trace_event *claim_in_detour(uint64_t tag, struct detour detour)
{
	struct recorder *recorder = current_recorder;
	struct trace_event *slot;

	if (recorder->ring.log) {
		/* Keeps the handlers of faults and traps away from the ring. */
		slot = __atomic_exchange_n(&recorder->cursor, NULL, __ATOMIC_SEQ_CST);
		/* A probe that a handler held up may have put back a cursor from an earlier segment. */
		if (slot < recorder->ring.segment->events || slot > &recorder->ring.segment->end)
			slot = ring_next_slot(&recorder->ring);
	} else if (!(slot = recorder_attach())) {
		return NULL;
	}
	recorder = current_recorder;
	slot = make_room(&recorder->ring, slot);
	recorder->owed_ticks += detour_ticks(detour);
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

struct trace_event *recorder_claim_slowly(uint64_t tag)
{
	if (critical_is_active() || current_recorder->has_no_ring)
		return NULL;

	struct trace_event *slot = claim_in_detour(tag, detour_begin());

	critical_leave();
	return slot;
}
