/*
 * What a thread keeps in order to skip calls. All zeros is a thread that has never skipped a call.
 */
#ifndef TSCPROF_RECORD_PACER_H
#define TSCPROF_RECORD_PACER_H

#include <stdbool.h>
#include <stdint.h>

struct pacer {
	uint64_t random;
	uint64_t spent_ticks;	   /* on draws; it only grows */
	uint64_t last_visit_ticks; /* when a stride last ended */
	uint32_t folds;
	bool is_due; /* The thread is to begin skipping at one of its next stops. */

	uint64_t
		spacing_ticks; /* The busy time that is meant to pass between a function's draws. */
	uint64_t idle_ticks;   /* What lies between the clock and busy time. */
	struct {
		uint64_t ticks;
		uint64_t cpu_ticks;
		uint64_t spent_ticks;
	} last_step;

	struct pace *paces;  /* by countdown */
	uint32_t pace_count; /* Those from here on are zero. */
	uint64_t *glimpses;  /* their tags, innermost first */

	uint8_t *forgotten_regions; /* a stack of bits, which region.c keeps */
	uint32_t forgotten_count;
};

#endif
