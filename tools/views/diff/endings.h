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

/*
 * Returns a sentence that the caller frees, or NULL if the sides ended alike. That may be by a
 * signal, as a server's runs do, unless the caller knows that a side `is_broken`.
 */
char *endings_difference(const struct compared_endings *endings, bool is_broken);

void endings_deinit(struct compared_endings *endings);

#endif
