/* One round of calibration: work of known length, run through the real probes. */
#ifndef TSCPROF_MEASURE_H
#define TSCPROF_MEASURE_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

void measure_init(void);

/* One thread at a time, inside a critical section. Fills in all but the clock readings. */
bool measure_round(struct trace_calibration *round);

#endif
