/* What the probes themselves add to each counter, measured as their time is. */
#ifndef TSCPROF_RECORD_MEASURE_COUNTS_H
#define TSCPROF_RECORD_MEASURE_COUNTS_H

#include "record/batch.h"

struct count_subjects {
	work_function *bare;
	work_function *doubled;	      /* the same work twice, in one function */
	work_function *const *probed; /* by enum trace_probe; NULL where not in use */
};

/* Brings the header's figures up to date. The current recorder is calibration's own. */
void measure_counts(const struct count_subjects *subjects);

#endif
