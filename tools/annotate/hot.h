/* The program's sampled functions, without the profiler's own code, and with their counts. */
#ifndef TSCPROF_TOOLS_ANNOTATE_HOT_H
#define TSCPROF_TOOLS_ANNOTATE_HOT_H

#include "annotate/ranking.h"
#include "profile/profile.h"

struct hot_function {
	const struct ranked *ranked;
	const char *name; /* NULL where no function is known */
	double percent;	  /* of the program's samples */
	uint64_t calls;	  /* 0 if none were counted */
	bool shares_file; /* with a function that was timed, and which may have called it */
};

struct hot {
	struct sample_set set;
	struct intern_table ranking;
	ARRAY(struct hot_function) functions; /* the hottest first */
	uint64_t samples;		      /* those of the program */
	uint64_t own_samples;		      /* those that were left out */
};

/*
 * Start with all zeros. Fails if no trace of the profile was sampled.
 * A file with less than `least_percent` of the samples is not opened, and gets one row.
 */
struct error *hot_init(struct hot *hot, const struct profile *profile, double least_percent);
void hot_deinit(struct hot *hot);

/* hot_init() does this with its own profile. A native run has no calls, and can borrow another's.
 */
void hot_add_calls(struct hot *hot, const struct profile *profile);

/* Adds a warning to the set if the functions of some file have no names. */
void hot_warn_of_unread(struct hot *hot);

#define AUTO_HOT CLEANUP(hot_deinit)

#endif
