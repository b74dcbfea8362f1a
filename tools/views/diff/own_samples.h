/* What the instruction samples of one run say that each function's own code cost in place. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_OWN_SAMPLES_H
#define TSCPROF_TOOLS_VIEWS_DIFF_OWN_SAMPLES_H

#include "annotate/hot.h"
#include "views/diff/change.h"

/* Set the profiles and zero the rest. Samples and binaries are read when they are first needed. */
struct own_samples {
	const struct profile *profile;
	const struct profile *native; /* the same command, only sampled; or NULL */

	bool was_read;
	struct hot hot;
	struct intern_table functions;
};

/* Per call, in the profile's unit. Returns false if the samples are too few, or may miss most of
 * its work. */
bool own_samples_observe(struct own_samples *samples, const struct function *function,
			 struct observation *observation);

/* Whether all the work of a function that was observed is in those samples. */
bool own_samples_cover(struct own_samples *samples, const struct function *function);

void own_samples_deinit(struct own_samples *samples);

#endif
