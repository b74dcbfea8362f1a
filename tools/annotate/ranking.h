/* Every function in which samples fell, the hottest first. */
#ifndef TSCPROF_TOOLS_ANNOTATE_RANKING_H
#define TSCPROF_TOOLS_ANNOTATE_RANKING_H

#include "annotate/samples.h"

/* A function with its clones and .cold parts. */
struct ranked {
	const struct sampled_file *file; /* NULL outside any file */
	const char *name;		 /* NULL where no function is known */

	struct sample_sum samples;
};

/* Fills an empty table with struct ranked, in order. It opens every file. */
void ranking_init(struct intern_table *ranking, struct sample_set *set);

#endif
