/* A thread's ring of segments. Only its thread uses it, inside a critical section. */
#ifndef TSCPROF_RECORD_RING_H
#define TSCPROF_RECORD_RING_H

#include "record/spell.h"
#include "shared/fold/migrants.h"

/* What to do about long gaps between the stamps of one segment. */
struct preemption {
	uint64_t least_ticks; /* A longer gap is a preemption inside a probe; 0 if none is. */
	uint64_t call_ticks;  /* It is shortened to what a call took on average. */
};

struct ring {
	struct trace_log *log; /* NULL while the ring is closed */
	uint64_t log_offset;
	uint64_t thread; /* reference */
	struct trace_segment *segment;
	uint8_t position;  /* of `segment` in the log's list */
	uint8_t unstamped; /* Bit i: a probe may still write to segment i. */
	uint32_t migration_count;
	uint32_t paged_events;	       /* about how many were last paged in */
	struct trace_event *paged_end; /* NULL past a thread's first segment */
	struct trace_event *stop;      /* or NULL: see ring_pass_stop() */
	uint64_t next_to_fold;	       /* The segments from this number on hold unfolded events. */
	struct preemption preemptions[TRACE_RING_SEGMENTS];
	uint8_t *spool_buffer;
	struct fold fold;
};

/* Takes a free log of the run, or a new one, and begins a thread in it. Returns its first slot. */
struct trace_event *ring_open(struct ring *ring, const struct fold_host *host,
			      struct trace_thread identity);

/*
 * Folds what the ring holds so far, and leaves it open. `spell` may be NULL. This and the next
 * return false if the deadline came first, and must then be called again.
 */
bool ring_catch_up(struct ring *ring, const struct spell *spell, uint64_t deadline_ticks);

/* After ring_catch_up(): ends the thread and frees the log for another. */
bool ring_close(struct ring *ring, uint64_t deadline_ticks);

/*
 * A stop is a taken slot that sends the probes to C before the segment is full. A thread's first
 * segment is paged in from stop to stop, since most threads use little of it. In later ones, a stop
 * carries on a fold that has paused.
 */
static inline bool ring_has_reached_stop(const struct ring *ring, const struct trace_event *slot)
{
	return ring->stop && slot >= ring->stop;
}

/* Call it with the last slot that is about to be taken, once that has reached the stop. */
void ring_pass_stop(struct ring *ring, struct trace_event *slot, uint64_t deadline_ticks);

/* Makes sure that a stop comes within a few dozen events of this slot, the last to be taken. */
void ring_stop_soon(struct ring *ring, struct trace_event *slot);

/* Any thread may ask, for as long as the ring cannot close. Free slots may lie at the end. */
struct event_span ring_unfolded_events(const struct ring *ring);

/* The slot after the newest event. It may be the segment's end. */
struct trace_event *ring_next_slot(const struct ring *ring);

/* For a log that was another process's: folds what is left. */
void ring_fold_rest(struct fold *fold);

/* The segment is full. If it is a short one and can grow, returns its next slot. */
struct trace_event *ring_lengthen(struct ring *ring);

/* Moves on, and folds until the deadline. Returns the first slot of the next segment. */
struct trace_event *ring_advance(struct ring *ring, const struct spell *spell,
				 uint64_t deadline_ticks);

#endif
