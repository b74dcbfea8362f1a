#include "record/ring.h"
#include "base/memory.h"
#include "record/calibrate.h"
#include "record/salvage.h"
#include "record/site.h"
#include "run/clock.h"
#include "run/cpu_time.h"
#include "run/run.h"
#include "shared/format/event.h"
#include "shared/format/spool.h"
#include "space/free_list.h"
#include "space/pool.h"
#include <string.h>

/* A probe that has not come back after this many turns of the ring was left by a longjmp. */
#define MAX_VOID_TURNS 16

#define FIRST_PAGED_EVENTS 32
#define PAGED_GROWTH 2
#define SOON_EVENTS 32

/* Most threads make few calls, so a log's first segment begins short. */
#define FIRST_SEGMENT_BYTES 4096
#define SEGMENT_GROWTH 4

/* A stop leaves room for an event and its notes, so that one call seldom meets several stops. */
#define LEAST_STOP_EVENTS 14

static bool is_void(const struct trace_event *event)
{
	return event_kind(event->tag) == EVENT_NOTE && event_note_type(*event) == NOTE_VOID;
}

/*
 * A signal handler can hold a probe up between claiming its slot and stamping it, for as long as it
 * likes. Such a slot stays taken, so that the late stamp cannot land in another call's event.
 */
static void clear_around_unstamped(struct trace_segment *segment)
{
	for (struct trace_event *event = segment->events; event < segment_end(segment); event++) {
		uint64_t turns = is_void(event) ? event_note_value(*event) + 1 : 0;
		bool stays =
			event->tag && event->ticks == EVENT_UNSTAMPED && turns < MAX_VOID_TURNS;

		*event =
			(struct trace_event){ .tag = stays ? event_note(NOTE_VOID, turns).tag : 0 };
	}
}

static bool append_to_spool(struct ring *ring, const struct trace_segment *segment)
{
	if (!ring->spool_buffer && !(ring->spool_buffer = memory_map(SPOOL_MAX_BYTES)))
		return false;

	struct stream spool = { &space, &ring->log->spool, &ring->log->last_spool_block };
	size_t bytes = spool_pack(segment->events, segment_slots(segment), ring->spool_buffer);
	struct trace_spool *record = stream_reserve(&spool, RECORD_SPOOL, sizeof(*record) + bytes);

	if (!record)
		return false;
	record->record.id = segment_slots(segment);
	record->sequence = segment->sequence;
	record->thread = segment->thread;
	arch_copy(record->packed, ring->spool_buffer, bytes);
	stream_publish(&spool, &record->record);
	return true;
}

static void recycle(struct ring *ring, struct trace_segment *segment, unsigned position)
{
	if (run.header->flags & RUN_KEEP_ALL && !append_to_spool(ring, segment))
		run_count_loss(LOSS_KEPT_EVENTS, segment_slots(segment));
	__atomic_store_n(&segment->sequence, 0, __ATOMIC_RELAXED);
	/* Pairs with a reader that checks the sequence on both sides of its copy. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (ring->unstamped & 1U << position)
		clear_around_unstamped(segment);
	else
		arch_clear(segment->events, segment_slots(segment) * sizeof(*segment->events));
	ring->unstamped &= ~(1U << position);
}

static uint64_t add_segment(size_t bytes)
{
	uint64_t offset = space_allocate(bytes);
	struct trace_segment *segment = space_at(offset);

	if (offset)
		segment->lacking_slots = (sizeof(*segment) - bytes) / EVENT_BYTES;
	return offset;
}

/* Moves to a new segment while the ring may grow, and otherwise to its oldest. */
static unsigned next_position(const struct ring *ring)
{
	struct trace_log *log = ring->log;
	unsigned position = ring->segment ? (ring->position + 1) % TRACE_RING_SEGMENTS : 0;

	if (!log->segments[position])
		log->segments[position] =
			add_segment(position ? sizeof(struct trace_segment) : FIRST_SEGMENT_BYTES);
	return log->segments[position] ? position : 0;
}

static bool use_segment(struct ring *ring, unsigned position)
{
	struct trace_log *log = ring->log;

	if (!log->segments[position])
		return false;

	struct trace_segment *segment = space_at(log->segments[position]);

	if (segment->sequence)
		recycle(ring, segment, position);
	*segment_end(segment) = event_note(NOTE_VOID, 0);
	segment->thread = ring->thread;
	__atomic_store_n(&segment->sequence, ++log->sequence, __ATOMIC_RELEASE);
	ring->segment = segment;
	ring->position = position;
	return true;
}

static bool awaits_stamp(const struct trace_segment *segment)
{
	for (const struct trace_event *event = segment->events; event < segment_end(segment);
	     event++)
		if (event->tag && event->ticks == EVENT_UNSTAMPED)
			return true;
	return false;
}

/*
 * The short segment is never used again. All its slots stay taken, for a probe that a handler holds
 * up may come back with a cursor into it.
 */
struct trace_event *ring_lengthen(struct ring *ring)
{
	const struct trace_segment *shorter = ring->segment;

	if (!shorter->lacking_slots || awaits_stamp(shorter))
		return NULL;

	uint32_t slots = segment_slots(shorter);
	uint64_t offset = add_segment(SEGMENT_GROWTH *
				      (sizeof(*shorter) - shorter->lacking_slots * EVENT_BYTES));
	struct trace_segment *longer = space_at(offset);

	if (!offset)
		return NULL;
	longer->sequence = shorter->sequence;
	longer->thread = shorter->thread;
	arch_copy(longer->events, shorter->events, slots * sizeof(*longer->events));
	*segment_end(longer) = event_note(NOTE_VOID, 0);
	ring->stop = ring->paged_end = NULL;
	/* These pair with a reader, and with ring_unfolded_events(). */
	__atomic_store_n(&ring->log->segments[ring->position], offset, __ATOMIC_RELEASE);
	__atomic_store_n(&ring->segment, longer, __ATOMIC_RELEASE);
	return longer->events + slots;
}

/* Returns TRACE_RING_SEGMENTS if the log has no such segment. */
static unsigned position_of(const struct trace_log *log, uint64_t sequence)
{
	/* They are mostly used in turn, so the first guess is right. */
	for (unsigned tried = 0; tried < TRACE_RING_SEGMENTS; tried++) {
		unsigned position = (sequence - 1 + tried) % TRACE_RING_SEGMENTS;
		struct trace_segment *segment = space_at(log->segments[position]);

		if (!log->segments[position])
			continue;
		memory_touch_to_write(&segment->sequence);
		if (segment->sequence == sequence)
			return position;
	}
	return TRACE_RING_SEGMENTS;
}

/*
 * Where the probes took most of a spell's CPU time, a preemption most likely fell in one, and the
 * program would have been done before it came.
 */
static struct preemption preemption_in(const struct fold *fold, const struct spell *spell,
				       uint32_t events)
{
	uint64_t probe_ticks =
		(uint64_t)events / 2 * fold->outer_ticks_q16[PROBE_PLAIN] >> TRACE_FRACTION_BITS;

	if (!spell || !spell->was_preempted || spell->has_slept ||
	    3 * probe_ticks <= spell->cpu_ticks)
		return (struct preemption){ 0 };
	return (struct preemption){ spell->cpu_ticks, 2 * spell->cpu_ticks / events };
}

static uint32_t first_unfolded(const struct fold *fold, const struct trace_segment *segment)
{
	return fold->state.sequence == segment->sequence ? fold->state.slot : 0;
}

static void follow_calibration(struct fold *fold)
{
	calibrate_outer_costs(fold->outer_ticks_q16);
	fold->long_ticks = calibrate_ticks_per_ms();
}

/* Returns the number of events that had no stamp. The fold may pause before the end. */
static uint32_t fold_segment(struct fold *fold, const struct trace_segment *segment,
			     uint32_t end_slot, struct preemption preemption)
{
	uint32_t first = first_unfolded(fold, segment);
	uint32_t unstamped = 0;

	end_slot = end_slot > first ? end_slot : first;
	for (uint64_t slot = first, last = 0; preemption.least_ticks && slot < end_slot; slot++) {
		struct trace_event event = segment->events[slot];
		/* A detour's note has discounted any preemption in it already. */
		uint64_t ticks = event_kind(event.tag) != EVENT_NOTE && event.ticks > EVENT_SKIPPED
					 ? event.ticks
					 : 0;

		if (last && ticks > last + preemption.least_ticks) {
			unstamped +=
				fold_events(fold, segment->sequence, segment->events, first, slot);
			if (fold->is_paused)
				return unstamped;

			uint64_t waited_ticks = ticks - last - preemption.call_ticks;

			fold->state.sums.overhead_ticks_q16 += Q16(waited_ticks);
			cpu_time_excuse(waited_ticks);
			first = slot;
		}
		last = ticks;
	}
	return unstamped + fold_events(fold, segment->sequence, segment->events, first, end_slot);
}

/* Call it once for the current segment's events up to `end`, before any of them is folded. */
static void take_spell(struct ring *ring, const struct trace_event *end, const struct spell *spell)
{
	const struct trace_event *first =
		ring->segment->events + first_unfolded(&ring->fold, ring->segment);

	follow_calibration(&ring->fold);
	ring->preemptions[ring->position] =
		preemption_in(&ring->fold, spell, end > first ? end - first : 0);
}

/* Returns whether the fold got there. */
static bool fold_up_to(struct ring *ring, unsigned position, uint32_t end_slot)
{
	const struct trace_segment *segment = space_at(ring->log->segments[position]);
	uint32_t migration_count = sites_migration_count();

	if (migration_count != ring->migration_count)
		fold_forget_sites(&ring->fold);
	ring->migration_count = migration_count;
	if (fold_segment(&ring->fold, segment, end_slot, ring->preemptions[position]))
		ring->unstamped |= 1U << position;
	return !ring->fold.is_paused;
}

/* Folds the full segments up to the one with this number. Returns whether the fold got there. */
static bool fold_backlog(struct ring *ring, uint64_t last_sequence, uint64_t deadline_ticks)
{
	ring->fold.deadline_ticks = deadline_ticks;
	for (; ring->next_to_fold <= last_sequence; ring->next_to_fold++) {
		unsigned position = position_of(ring->log, ring->next_to_fold);
		const struct trace_segment *segment = space_at(ring->log->segments[position]);

		if (!fold_up_to(ring, position, segment_slots(segment)))
			return false;
	}
	return true;
}

static struct trace_event *after_newest(struct trace_segment *segment, struct trace_event *slot)
{
	while (slot > segment->events && (!slot[-1].tag || is_void(slot - 1)))
		slot--;
	return slot;
}

struct trace_event *ring_next_slot(const struct ring *ring)
{
	return after_newest(ring->segment, segment_end(ring->segment));
}

struct event_span ring_unfolded_events(const struct ring *ring)
{
	const struct trace_segment *segment = __atomic_load_n(&ring->segment, __ATOMIC_ACQUIRE);
	const struct trace_event *stop = __atomic_load_n(&ring->stop, __ATOMIC_RELAXED);
	const struct trace_event *end = segment_end(segment);

	return (struct event_span){
		.first = segment->events + first_unfolded(&ring->fold, segment),
		.end = stop > segment->events && stop < end ? stop : end,
	};
}

void ring_fold_rest(struct fold *fold)
{
	const struct trace_log *log = fold->log;

	follow_calibration(fold);
	for (uint64_t sequence = fold->state.sequence; sequence <= log->sequence; sequence++) {
		unsigned position = sequence ? position_of(log, sequence) : TRACE_RING_SEGMENTS;

		if (position == TRACE_RING_SEGMENTS)
			continue;

		struct trace_segment *segment = space_at(log->segments[position]);

		fold_segment(fold, segment,
			     after_newest(segment, segment_end(segment)) - segment->events,
			     (struct preemption){ 0 });
	}
}

/* ---- Stops ---- */

/* A slot that is taken already stops the probes just as well. */
static void set_stop(struct ring *ring, struct trace_event *stop)
{
	ring->stop = stop < segment_end(ring->segment) ? stop : NULL;
	if (ring->stop && !stop->tag)
		*stop = event_note(NOTE_VOID, 0);
}

/* What is paged in ends with the last slot of a page, or with the segment. */
static void extend_paged_part(struct ring *ring, const struct trace_event *slot)
{
	struct trace_event *last =
		(struct trace_event *)page_ceiling((uintptr_t)(slot + ring->paged_events)) - 1;

	ring->paged_end = last < segment_end(ring->segment) ? last : segment_end(ring->segment);
}

static void remove_stop(struct ring *ring)
{
	if (ring->stop && is_void(ring->stop) && ring->stop->ticks != EVENT_UNSTAMPED)
		*ring->stop = (struct trace_event){ 0 };
	ring->stop = NULL;
}

void ring_stop_soon(struct ring *ring, struct trace_event *slot)
{
	if (ring->stop && ring->stop <= slot + SOON_EVENTS)
		return;
	remove_stop(ring);
	set_stop(ring, slot + SOON_EVENTS);
}

static uint64_t folded_events(const struct ring *ring)
{
	const struct trace_fold_state *state = &ring->fold.state;

	return ring->next_to_fold * TRACE_SEGMENT_EVENTS +
	       (state->sequence == ring->next_to_fold ? state->slot : 0);
}

/*
 * Folds the segments up to this number until the deadline. Returns the number of events after which
 * to come back, or 0. That is fewer than were folded, so that the fold gains on the thread.
 */
static uint64_t fold_for_a_while(struct ring *ring, uint64_t last_sequence, uint64_t deadline_ticks)
{
	uint64_t before = folded_events(ring);

	if (fold_backlog(ring, last_sequence, deadline_ticks))
		return 0;
	return LEAST_STOP_EVENTS + (folded_events(ring) - before) / 2;
}

struct trace_event *ring_advance(struct ring *ring, const struct spell *spell,
				 uint64_t deadline_ticks)
{
	ring->stop = ring->paged_end = NULL;
	take_spell(ring, segment_end(ring->segment), spell);

	unsigned position = next_position(ring);
	const struct trace_segment *next = space_at(ring->log->segments[position]);

	/* If the fold has fallen a whole ring behind, the thread has to wait for it. */
	fold_backlog(ring, next->sequence, FOLD_NO_DEADLINE);

	uint64_t stop_events = fold_for_a_while(ring, ring->log->sequence, deadline_ticks);

	use_segment(ring, position);
	if (stop_events)
		set_stop(ring, ring->segment->events + stop_events);
	return ring->segment->events;
}

void ring_pass_stop(struct ring *ring, struct trace_event *slot, uint64_t deadline_ticks)
{
	if (ring->paged_end) {
		if (slot >= ring->paged_end) {
			ring->paged_events *= PAGED_GROWTH;
			extend_paged_part(ring, slot);
			space_touch(slot, (ring->paged_end - slot) * sizeof(*slot));
		}
		set_stop(ring, ring->paged_end);
		return;
	}

	uint64_t stop_events = fold_for_a_while(ring, ring->log->sequence - 1, deadline_ticks);

	set_stop(ring, stop_events ? slot + stop_events : segment_end(ring->segment));
}

/* ---- Logs ---- */

#define FREE_LINK offsetof(struct trace_log, next_free)

static uint64_t take_free_log(uint64_t process)
{
	uint64_t offset = free_list_pop(&run.header->free_logs, FREE_LINK);

	if (offset)
		((struct trace_log *)space_at(offset))->owner = process;
	return offset;
}

static uint64_t add_log(uint64_t process)
{
	uint64_t offset = space_allocate(sizeof(struct trace_log));

	if (!offset)
		return 0;

	struct trace_log *log = space_at(offset);

	log->owner = process;
	while (!__atomic_compare_exchange_n(&run.header->last_log, &log->previous, offset, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		continue;
	return offset;
}

/*
 * Closing a dead process's log cannot pause. So it is left to the start of a new process, unless
 * the trace has no room for another log.
 */
static uint64_t take_log(const struct fold_host *host, const struct trace_thread *identity)
{
	const uint64_t process = identity->process;
	uint64_t log = take_free_log(process);

	if (!log && identity->number == 1)
		log = salvage_log(host, process);
	/* Its last owner may have grown the file. */
	if (log && space_catch_up())
		return log;
	return add_log(process) ?: salvage_log(host, process);
}

static void give_back(struct ring *ring)
{
	fold_deinit(&ring->fold);
	__atomic_store_n(&ring->log->owner, 0, __ATOMIC_RELEASE);
	free_list_push(&run.header->free_logs, ring->log_offset, FREE_LINK);
	ring->log = NULL;
}

/* Carries on where the log's last thread stopped, so that short threads keep their events. */
static struct trace_event *resume_segment(struct ring *ring)
{
	const struct trace_log *log = ring->log;
	const struct trace_fold_state *state = &ring->fold.state;

	ring->position = position_of(log, log->sequence);
	ring->segment = ring->position < TRACE_RING_SEGMENTS
				? space_at(log->segments[ring->position])
				: NULL;
	ring->unstamped = 0;
	if (ring->segment && log->sequence && state->sequence == log->sequence &&
	    state->slot < segment_slots(ring->segment))
		return &ring->segment->events[state->slot];
	return use_segment(ring, next_position(ring)) ? ring->segment->events : NULL;
}

struct trace_event *ring_open(struct ring *ring, const struct fold_host *host,
			      struct trace_thread identity)
{
	if (!(identity.log = take_log(host, &identity)))
		return NULL;
	ring->log = space_at(ring->log_offset = identity.log);
	memory_touch_to_write(&ring->log->countdown_count);
	fold_init(&ring->fold, host, ring->log);
	ring->migration_count = 0;
	ring->thread = 0;

	struct trace_event *slot = resume_segment(ring);

	identity.start_ticks = identity.last_ticks = clock_now();

	uint64_t thread = slot ? pool_take(&thread_pool, &identity) : 0;

	if (!thread) {
		give_back(ring);
		return NULL;
	}
	/* In this order, since a thread that its log does not name is taken to have ended. */
	fold_begin_thread(&ring->fold, thread);
	ring->thread = pool_publish(&thread_pool, thread);
	if (slot == ring->segment->events)
		ring->segment->thread = ring->thread;
	*slot = event_note(NOTE_THREAD, ring->thread);
	ring->next_to_fold = ring->log->sequence;
	ring->paged_events = FIRST_PAGED_EVENTS;
	extend_paged_part(ring, slot);
	set_stop(ring, ring->paged_end);
	return slot + 1;
}

bool ring_catch_up(struct ring *ring, const struct spell *spell, uint64_t deadline_ticks)
{
	if (!fold_backlog(ring, ring->log->sequence - 1, deadline_ticks))
		return false;

	/* Nothing lies beyond what is paged in, and looking there would cost faults. */
	const struct trace_event *end =
		after_newest(ring->segment, ring->paged_end ?: segment_end(ring->segment));

	take_spell(ring, end, spell);
	if (!fold_up_to(ring, ring->position, end - ring->segment->events))
		return false;
	remove_stop(ring);
	ring->paged_end = NULL;
	return true;
}

bool ring_close(struct ring *ring, uint64_t deadline_ticks)
{
	ring->fold.deadline_ticks = deadline_ticks;
	fold_end_thread(&ring->fold);
	if (ring->fold.is_paused)
		return false;
	give_back(ring);
	return true;
}
