/* The figures that a sum of samples gives. */
#ifndef TSCPROF_TOOLS_ANNOTATE_MEASURES_H
#define TSCPROF_TOOLS_ANNOTATE_MEASURES_H

#include "annotate/samples.h"

enum measure {
	MEASURE_SAMPLES,
	MEASURE_PERCENT,
	MEASURE_CPU_NS,
	MEASURE_CLOCKTICKS,
	MEASURE_INSTRUCTIONS,
	MEASURE_CPI,
	MEASURE_RETIRING, /* These three are percentages of the slots. */
	MEASURE_BACK_END,
	MEASURE_FRONT_END,
	MEASURE_COUNT
};

/* The percentage is of `whole`. A figure that the samples do not give is NAN. */
void measures_of(const struct sample_set *set, const struct sample_sum *sum,
		 const struct sample_sum *whole, double measures[MEASURE_COUNT]);

/* Whether the events that a figure needs were sampled. */
bool measure_is_known(const struct sample_set *set, enum measure measure);

#endif
