/* Every function in which samples fell, the hottest first. */
#ifndef TSCPROF_TOOLS_ANNOTATE_RANKING_H
#define TSCPROF_TOOLS_ANNOTATE_RANKING_H

#include "annotate/samples.h"

/* A function with its clones and .cold parts. */
struct ranked {
	const struct sampled_file *file; /* NULL outside any file */
	const char *name;		 /* NULL where no function is known */

	const char *symbol; /* as linked, of one of its parts; NULL if it is stripped */
	struct sample_sum samples;
};

/* Fills an empty table with struct ranked, in order. It opens every file. */
void ranking_init(struct intern_table *ranking, struct sample_set *set);

/* The same in steps. A file that is not open gets one row. */
void ranking_add_file(struct intern_table *ranking, struct sample_set *set,
		      const struct sampled_file *file);
/* The row of the function around an address, which is made if it is new. */
struct ranked *ranking_row_at(struct intern_table *ranking, struct sample_set *set,
			      const struct sampled_file *file, uint64_t address);
void ranking_finish(struct intern_table *ranking, const struct sample_set *set);

#endif
