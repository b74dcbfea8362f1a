/* The run's clock. Reading it calls nothing that the program can see or wrap. */
#ifndef TSCPROF_RUN_CLOCK_H
#define TSCPROF_RUN_CLOCK_H

#include "shared/format/trace_format.h"
#include "shared/settings/settings.h"
#include <tscprof.h>

enum clock_way {
	CLOCK_WAY_FENCED,
	CLOCK_WAY_UNFENCED,
	CLOCK_WAY_SERIALIZED,
	CLOCK_WAY_MONOTONIC,
	CLOCK_WAY_GETTIMEOFDAY,
	CLOCK_WAY_NONE, /* Reading the counter would fault. Every stamp is EVENT_SKIPPED. */
};

extern uint8_t clock_way __attribute__((visibility("hidden")));

/* Picks the clock of a new run, and writes it to the header. */
void clock_choose(struct trace_header *header, enum setting_clock choice);
void clock_adopt(const struct trace_header *header);

/* With no fence, for the profiler's own bookkeeping. */
uint64_t clock_now(void);
uint64_t clock_monotonic_raw_ns(void);

/* The clock and CLOCK_MONOTONIC_RAW at one instant. */
void clock_pair(uint64_t *ticks, uint64_t *monotonic_ns);

/* Takes a pair that was just read, and notes how far the wall clock has drifted from it. */
void clock_note_drift(struct trace_header *header, uint64_t ticks, uint64_t monotonic_ns);

uint64_t clock_begin_otherwise(void);
uint64_t clock_end_otherwise(void);

/* The stamps at the two ends of a call. */
static inline uint64_t clock_begin(void)
{
	if (__builtin_expect(clock_way == CLOCK_WAY_FENCED, 1))
		return tscprof_counter_begin();
	return clock_way == CLOCK_WAY_UNFENCED ? tscprof_counter() : clock_begin_otherwise();
}

static inline uint64_t clock_end(void)
{
	if (__builtin_expect(clock_way == CLOCK_WAY_FENCED, 1))
		return tscprof_counter_end();
	return clock_way == CLOCK_WAY_UNFENCED ? tscprof_counter() : clock_end_otherwise();
}

#endif
