/* How the runs of two sides ended. Times mean little unless that is alike. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_ENDINGS_H
#define TSCPROF_TOOLS_VIEWS_DIFF_ENDINGS_H

#include "profile/profile.h"
#include "views/diff/change.h"

/* All zeros is empty. */
struct compared_endings {
	ARRAY(struct ending) kinds[SIDE_COUNT]; /* each once */
	size_t runs[SIDE_COUNT];
	size_t runs_with_killed[SIDE_COUNT]; /* processes, other than the first */
};

/* The profile holds one run or one job. */
void endings_add(struct compared_endings *endings, enum side side, const struct profile *profile);

/* Returns a sentence that the caller frees, or NULL if the sides ended alike. */
char *endings_difference(const struct compared_endings *endings);

/* The same, if a signal ended some run of the new side. */
char *endings_death(const struct compared_endings *endings);

void endings_deinit(struct compared_endings *endings);

#endif
