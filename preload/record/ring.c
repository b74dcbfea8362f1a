#include "record/ring.h"
#include "base/memory.h"
#include "record/calibrate.h"
#include "record/salvage.h"
#include "record/site.h"
#include "run/clock.h"
#include "run/cpu_time.h"
#include "run/pool.h"
#include "run/run.h"
#include "shared/format/event.h"
#include "shared/format/spool.h"
#include <string.h>

/* A probe that has not come back after this many turns of the ring was left by a longjmp. */
#define MAX_VOID_TURNS 16

#define FIRST_STOP_EVENTS 32
#define STOP_GROWTH 2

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
	for (struct trace_event *event = segment->events; event < &segment->end; event++) {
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
	size_t bytes = spool_pack(segment->events, TRACE_SEGMENT_EVENTS, ring->spool_buffer);
	struct trace_spool *record = stream_reserve(&spool, RECORD_SPOOL, sizeof(*record) + bytes);

	if (!record)
		return false;
	record->record.id = TRACE_SEGMENT_EVENTS;
	record->sequence = segment->sequence;
	record->thread = segment->thread;
	arch_copy(record->packed, ring->spool_buffer, bytes);
	stream_publish(&spool, &record->record);
	return true;
}

static void recycle(struct ring *ring, struct trace_segment *segment, unsigned position)
{
	if (run.header->flags & RUN_KEEP_ALL && !append_to_spool(ring, segment))
		run_count_loss(LOSS_KEPT_EVENTS, TRACE_SEGMENT_EVENTS);
	__atomic_store_n(&segment->sequence, 0, __ATOMIC_RELAXED);
	/* Pairs with a reader that checks the sequence on both sides of its copy. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (ring->unstamped & 1U << position)
		clear_around_unstamped(segment);
	else
		arch_clear(segment->events, sizeof(segment->events));
	ring->unstamped &= ~(1U << position);
}

/* Moves to a new segment while the ring may grow, and otherwise to its oldest. */
static bool use_next_segment(struct ring *ring)
{
	struct trace_log *log = ring->log;
	unsigned position = ring->segment ? (ring->position + 1) % TRACE_RING_SEGMENTS : 0;

	if (!log->segments[position])
		log->segments[position] = space_allocate(sizeof(struct trace_segment));
	if (!log->segments[position])
		position = 0;
	if (!log->segments[position])
		return false;

	struct trace_segment *segment = space_at(log->segments[position]);

	if (segment->sequence)
		recycle(ring, segment, position);
	segment->end = event_note(NOTE_VOID, 0);
	segment->thread = ring->thread;
	__atomic_store_n(&segment->sequence, ++log->sequence, __ATOMIC_RELEASE);
	ring->segment = segment;
	ring->position = position;
	return true;
}

/*
 * Where the probes took most of a spell's CPU time, a preemption most likely fell in one, and the
 * program would have been done before it came. Returns how long a gap between stamps must be to be
 * such a preemption, or 0.
 */
static uint64_t least_preemption_ticks(const struct fold *fold, const struct spell *spell,
				       uint32_t events)
{
	uint64_t probe_ticks =
		(uint64_t)events / 2 * fold->outer_ticks_q16[PROBE_PLAIN] >> TRACE_FRACTION_BITS;

	return spell && spell->was_preempted && !spell->has_slept &&
			       3 * probe_ticks > spell->cpu_ticks
		       ? spell->cpu_ticks
		       : 0;
}

/* Returns the number of events that had no stamp. */
static uint32_t fold_segment(struct fold *fold, const struct trace_segment *segment,
			     const struct trace_event *end, const struct spell *spell)
{
	uint32_t first = fold->state.sequence == segment->sequence ? fold->state.slot : 0;
	uint32_t end_slot = end - segment->events > first ? end - segment->events : first;
	uint32_t events = end_slot - first;
	uint32_t unstamped = 0;

	calibrate_outer_costs(fold->outer_ticks_q16);
	fold->long_ticks = calibrate_ticks_per_ms();

	uint64_t least_ticks = least_preemption_ticks(fold, spell, events);

	for (uint64_t slot = first, last = 0; least_ticks && slot < end_slot; slot++) {
		struct trace_event event = segment->events[slot];
		/* A detour's note has discounted any preemption in it already. */
		uint64_t ticks = event_kind(event.tag) != EVENT_NOTE && event.ticks > EVENT_SKIPPED
					 ? event.ticks
					 : 0;

		if (last && ticks > last + least_ticks) {
			unstamped +=
				fold_events(fold, segment->sequence, segment->events, first, slot);

			/* What is left is as long as the spell's calls were on average. */
			uint64_t waited_ticks = ticks - last - 2 * spell->cpu_ticks / events;

			fold->state.sums.overhead_ticks_q16 += Q16(waited_ticks);
			cpu_time_excuse(waited_ticks);
			first = slot;
		}
		last = ticks;
	}
	return unstamped + fold_events(fold, segment->sequence, segment->events, first, end_slot);
}

static void fold_up_to(struct ring *ring, const struct trace_event *end, const struct spell *spell)
{
	uint32_t migration_count = sites_migration_count();

	if (migration_count != ring->migration_count)
		fold_forget_sites(&ring->fold);
	ring->migration_count = migration_count;
	if (fold_segment(&ring->fold, ring->segment, end, spell))
		ring->unstamped |= 1U << ring->position;
}

static struct trace_event *after_newest(struct trace_segment *segment, struct trace_event *slot)
{
	while (slot > segment->events && (!slot[-1].tag || is_void(slot - 1)))
		slot--;
	return slot;
}

struct trace_event *ring_next_slot(const struct ring *ring)
{
	return after_newest(ring->segment, &ring->segment->end);
}

struct event_span ring_unfolded_events(const struct ring *ring)
{
	const struct trace_segment *segment = __atomic_load_n(&ring->segment, __ATOMIC_RELAXED);
	const struct trace_event *stop = __atomic_load_n(&ring->stop, __ATOMIC_RELAXED);
	const struct trace_fold_state *state = &ring->fold.state;

	return (struct event_span){
		.first = segment->events + (state->sequence == segment->sequence ? state->slot : 0),
		.end = stop > segment->events && stop < &segment->end ? stop : &segment->end,
	};
}

void ring_fold_rest(struct fold *fold, struct trace_segment *segment)
{
	fold_segment(fold, segment, after_newest(segment, &segment->end), NULL);
}

struct trace_event *ring_advance(struct ring *ring, const struct spell *spell)
{
	ring->stop = NULL;
	fold_up_to(ring, &ring->segment->end, spell);
	use_next_segment(ring);
	return ring->segment->events;
}

static uint64_t take_free_log(uint64_t newest, uint64_t process)
{
	for (uint64_t offset = newest; offset;) {
		struct trace_log *log = space_at(offset);
		uint64_t nobody = 0;

		/*
		 * Pairs with the release in give_back(). Its last owner may have grown the file.
		 * The newest is often the only one, and reading it first would cost a second fault.
		 */
		if ((offset == newest || !log->owner) &&
		    __atomic_compare_exchange_n(&log->owner, &nobody, process, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
			if (space_catch_up())
				return offset;
			log->owner = 0;
		}
		offset = log->previous;
	}
	return 0;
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

static uint64_t take_log(const struct fold_host *host, uint64_t process)
{
	uint64_t newest = __atomic_load_n(&run.header->last_log, __ATOMIC_ACQUIRE);
	uint64_t log = 0;

	if (space_catch_up() && !(log = take_free_log(newest, process)))
		log = salvage_log(host, newest, process);
	return log ? log : add_log(process);
}

static void give_back(struct ring *ring)
{
	fold_deinit(&ring->fold);
	__atomic_store_n(&ring->log->owner, 0, __ATOMIC_RELEASE);
	ring->log = NULL;
}

/* Carries on where the log's last thread stopped, so that short threads keep their events. */
static struct trace_event *resume_segment(struct ring *ring)
{
	const struct trace_log *log = ring->log;
	const struct trace_fold_state *state = &ring->fold.state;

	ring->segment = NULL;
	ring->unstamped = 0;
	/* They are mostly used in turn, so the first guess is right. */
	for (unsigned tried = 0; tried < TRACE_RING_SEGMENTS && !ring->segment; tried++) {
		unsigned i = (log->sequence - 1 + tried) % TRACE_RING_SEGMENTS;
		struct trace_segment *segment = space_at(log->segments[i]);

		if (!log->segments[i])
			continue;
		memory_touch_to_write(&segment->sequence);
		if (segment->sequence == log->sequence) {
			ring->segment = segment;
			ring->position = i;
		}
	}
	if (!ring->segment || state->sequence != log->sequence ||
	    state->slot == TRACE_SEGMENT_EVENTS)
		return use_next_segment(ring) ? ring->segment->events : NULL;

	return &ring->segment->events[state->slot];
}

/* The stop takes the last slot of a page. Returns it, or the segment's end if that comes first. */
static struct trace_event *set_stop(struct ring *ring, const struct trace_event *slot)
{
	struct trace_event *stop =
		(struct trace_event *)page_ceiling((uintptr_t)(slot + ring->stop_events)) - 1;

	ring->stop = stop < &ring->segment->end ? stop : NULL;
	if (!ring->stop)
		return &ring->segment->end;
	*stop = event_note(NOTE_VOID, 0);
	return stop;
}

void ring_pass_stop(struct ring *ring, struct trace_event *slot)
{
	if (!ring->stop || slot < ring->stop)
		return;
	ring->stop_events *= STOP_GROWTH;
	space_touch(slot, (set_stop(ring, slot) - slot) * sizeof(*slot));
}

struct trace_event *ring_open(struct ring *ring, const struct fold_host *host,
			      struct trace_thread identity)
{
	if (!(identity.log = take_log(host, identity.process)))
		return NULL;
	ring->log = space_at(identity.log);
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
	ring->stop_events = FIRST_STOP_EVENTS;
	set_stop(ring, slot);
	return slot + 1;
}

void ring_catch_up(struct ring *ring, const struct spell *spell)
{
	/* Nothing lies beyond a stop that was not reached, and those pages may not be mapped in. */
	struct trace_event *end = ring->stop ? ring->stop : &ring->segment->end;

	if (ring->stop)
		*ring->stop = (struct trace_event){ 0 };
	ring->stop = NULL;
	fold_up_to(ring, after_newest(ring->segment, end), spell);
}

void ring_close(struct ring *ring)
{
	fold_end_thread(&ring->fold);
	give_back(ring);
}
