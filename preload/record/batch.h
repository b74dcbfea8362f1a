/* Runs a function many times for calibration, and keeps the events out of the trace. */
#ifndef TSCPROF_RECORD_BATCH_H
#define TSCPROF_RECORD_BATCH_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

#define BATCH_CALLS 32

typedef uint64_t work_function(uint64_t value);

/* Returns false without memory. */
bool batch_prepare(void);

/* Points the current recorder, which must have no ring, at an empty buffer. */
void batch_rewind(void);

/* Rewinds first, and returns the ticks that the calls took. A step puts varying delays between. */
uint64_t batch_run(work_function *work, unsigned delay_step);

/* The last batch's, up to one whose tag is 0. */
const struct trace_event *batch_events(void);

/* The mean of the middle half of these sums, per call. It sorts them. */
uint64_t batch_typical_q16(uint64_t *sums, int batches);

/* The clock, fenced on both sides. */
uint64_t batch_clock(void);

#endif
