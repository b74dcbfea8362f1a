/*
 * Measures the probes' costs and the core's speed, at the start of a run and now and then during
 * it, without sleeping. Use these only inside a critical section.
 */
#ifndef TSCPROF_RECORD_CALIBRATE_H
#define TSCPROF_RECORD_CALIBRATE_H

#include "shared/format/trace_format.h"
#include <tscprof.h>

/* The first program of a run makes its first round here; the others take the run's figures. */
void calibrate_init(const struct tscprof_hooks_ *region_hooks);

/* Makes a round if the last is long enough ago for its cost not to matter. */
void calibrate_if_due(void);

/* The same, and the rate of the clock over the whole run in any case. */
void calibrate_at_end(void);
/* Only the part of that which pairs the clock with the kernel's. */
void calibrate_note_rate(void);

/* The current estimates, for the fold. */
void calibrate_outer_costs(uint32_t outer_ticks_q16[OUTER_COUNT]);

/* Roughly, and never 0. Safe anywhere. */
uint64_t calibrate_ticks_per_ms(void);

/* For short stretches, and as roughly. Safe anywhere. */
uint64_t calibrate_ns_since(uint64_t start_ticks);

/* What a timed call costs its caller, in ticks. Safe anywhere. */
uint64_t calibrate_probe_ticks(void);

#endif
