/* Points out totals that sampling has estimated from too few of the calls that matter. */
#include "diagnosis/warnings.h"
#include <math.h>

#define STANDARD_ERRORS 2
#define TOLERATED_ERROR 0.25
#define LEAST_SHARE_OF_RUN 0.01

void warn_of_rough_estimates(struct profile *profile)
{
	struct word_list names = { 0 };

	/* The parts of a split row have fewer samples, and would repeat its name. */
	if (profile->options.split)
		return;
	for (size_t i = 0; i < row_table_count(&profile->rows); i++) {
		const struct row *row = row_table_at(&profile->rows, i);
		double total = row->statistics.total;
		double error = STANDARD_ERRORS * sqrt(row->figures.total_variance);

		if (error > TOLERATED_ERROR * total &&
		    total > LEAST_SHARE_OF_RUN * profile->active_time)
			word_list_add(&names, "%s (±%.0f%%)", row->function->name,
				      100 * error / total);
	}
	profile_warn_of_list(
		profile,
		"a few slow samples decide these totals, so lower TSCPROF_SAMPLE or run for longer",
		&names);
}
