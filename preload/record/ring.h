/* A thread's ring of segments. Only its thread uses it, inside a critical section. */
#ifndef TSCPROF_RECORD_RING_H
#define TSCPROF_RECORD_RING_H

#include "record/spell.h"
#include "shared/fold/migrants.h"

struct ring {
	struct trace_log *log; /* NULL while the ring is closed */
	uint64_t thread;       /* reference */
	struct trace_segment *segment;
	uint8_t position;  /* of `segment` in the log's list */
	uint8_t unstamped; /* Bit i: a probe may still write to segment i. */
	uint32_t migration_count;
	uint32_t stop_events;	  /* about how many lie between the last stop and the next */
	struct trace_event *stop; /* NULL past a thread's first segment: see ring_pass_stop() */
	uint8_t *spool_buffer;
	struct fold fold;
};

/* Takes a free log of the run, or a new one, and begins a thread in it. Returns its first slot. */
struct trace_event *ring_open(struct ring *ring, const struct fold_host *host,
			      struct trace_thread identity);

/* Folds what the ring holds so far, and leaves it open. `spell` may be NULL. */
void ring_catch_up(struct ring *ring, const struct spell *spell);

/* After ring_catch_up(): ends the thread and frees the log for another. */
void ring_close(struct ring *ring);

/*
 * A thread's first segment is paged in bit by bit, since most threads use little of it. A taken
 * slot, the stop, sends the probes to C at the end of each bit. Call this with the last slot that
 * is about to be taken.
 */
void ring_pass_stop(struct ring *ring, struct trace_event *slot);

/* Any thread may ask, for as long as the ring cannot close. Free slots may lie at the end. */
struct event_span ring_unfolded_events(const struct ring *ring);

/* The slot after the newest event. It may be the segment's end. */
struct trace_event *ring_next_slot(const struct ring *ring);

/* For a log that was another process's: folds what is left in its newest segment. */
void ring_fold_rest(struct fold *fold, struct trace_segment *segment);

/* Folds the current segment and moves on. Returns the first slot of the next. */
struct trace_event *ring_advance(struct ring *ring, const struct spell *spell);

#endif
