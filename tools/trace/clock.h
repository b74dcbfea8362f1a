/* What a trace's calibration rounds say about its clock and its probes. */
#ifndef TSCPROF_TOOLS_TRACE_CLOCK_H
#define TSCPROF_TOOLS_TRACE_CLOCK_H

#include "shared/format/trace_format.h"

struct measured {
	double value;	    /* 0 if it was never measured */
	double uncertainty; /* two standard errors; NAN after a single measurement */
};

struct clock {
	struct measured ticks_per_ns;
	struct measured cycles_per_tick;
	struct measured inner_ticks[PROBE_COUNT];
	struct measured outer_ticks[OUTER_COUNT];
	uint32_t rounds; /* that these figures come from */
	uint64_t newest_ticks;
};

/* A probe that was never measured is taken to cost what the plain one does. */
struct clock clock_of(const struct trace_header *header);

static inline double from_q16(uint64_t fixed_point)
{
	return (double)fixed_point / (1 << TRACE_FRACTION_BITS);
}

#endif
