/* Chooses single calls by time. They need no intervals, so the window is exactly as it was given.
 */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_CALL_WINDOW_H
#define TSCPROF_TOOLS_VIEWS_CALLS_CALL_WINDOW_H

#include "profile/profile.h"

struct call_window {
	struct time_span span;
	struct map open_calls; /* those still in flight as the span began, by call_key() */
};

/* Fails if the window is reversed or lies outside the runs. Deinit it even then. */
struct error *call_window_init(struct call_window *window, const struct profile *profile,
			       const struct window *asked);
void call_window_deinit(struct call_window *window);

/* For a call that has a start. One in flight lasts until now, or until its process ended. */
bool call_window_overlaps(const struct call_window *window, const struct call *call);

#endif
