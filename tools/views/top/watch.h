/* Reads live traces again and again, each time for the intervals that have ended since the last. */
#ifndef TSCPROF_TOOLS_VIEWS_TOP_WATCH_H
#define TSCPROF_TOOLS_VIEWS_TOP_WATCH_H

#include "profile/profile.h"

/* The caller sets the first three, and zeroes the rest. */
struct watch {
	const char *const *paths;
	size_t path_count;
	struct profile_options options;

	struct profile *latest;
	double interval_ns;  /* without pauses */
	double end_ns;	     /* on the time base */
	bool is_since_start; /* There was no earlier reading of these runs. */
	bool is_live;
	bool is_paused;

	uint32_t *next_moments; /* for each run, where its next window begins */
};

/* If no interval has ended since the last reading, that stays, and `has_moved` is false. */
struct error *watch_advance(struct watch *watch, bool *has_moved);
void watch_deinit(struct watch *watch);

#endif
