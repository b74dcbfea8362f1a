/* What the probes themselves add to each counter, measured as their time is. */
#ifndef TSCPROF_RECORD_MEASURE_COUNTS_H
#define TSCPROF_RECORD_MEASURE_COUNTS_H

#include "record/batch.h"

struct count_subjects {
	work_function *bare;
	work_function *doubled;	      /* the same work twice, in one function */
	work_function *const *probed; /* by enum trace_probe; NULL where not in use */
};

#define COUNT_STAGES (PROBE_COUNT + 2)

/* The current recorder is calibration's own. Returns false if the counters gave no good readings.
 */
bool measure_counts_stage(const struct count_subjects *subjects, unsigned stage);

/* After all the stages have succeeded, brings the header's figures up to date. */
void measure_counts_learn(void);

#endif
