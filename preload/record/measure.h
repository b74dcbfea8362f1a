/* One round of calibration: work of known length, run through the real probes. */
#ifndef TSCPROF_RECORD_MEASURE_H
#define TSCPROF_RECORD_MEASURE_H

#include "shared/format/trace_format.h"
#include <stdbool.h>
#include <tscprof.h>

void measure_init(const struct tscprof_hooks_ *region_hooks);

/* One thread at a time, inside a critical section. Fills in all but the clock readings. */
bool measure_round(struct trace_calibration *round);

#endif
