/* Reads live traces again and again, and tells what happened in between. */
#ifndef TSCPROF_TOOLS_VIEWS_TOP_WATCH_H
#define TSCPROF_TOOLS_VIEWS_TOP_WATCH_H

#include "profile/profile.h"

/* The caller sets the first three, and zeroes the rest. Rows cannot be split. */
struct watch {
	const char *const *paths;
	size_t path_count;
	struct profile_options options;

	struct profile *latest;
	/*
	 * The rows and active time of the interval, with the latest profile's runs, which it
	 * borrows. Only functions that were called in the interval have a row.
	 */
	struct profile interval;
	double interval_ns;
	bool is_since_start; /* There was no earlier reading of these runs. */
	bool is_live;
	bool is_paused;

	struct profile *baseline;
	uint32_t calibration_rounds; /* behind the scale that is in use */
};

struct error *watch_advance(struct watch *watch);
void watch_deinit(struct watch *watch);

#endif
