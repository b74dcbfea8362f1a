/* A stretch of time that a view is confined to, and where it falls in each run. */
#ifndef TSCPROF_TOOLS_PROFILE_WINDOW_H
#define TSCPROF_TOOLS_PROFILE_WINDOW_H

#include "base/error.h"
#include "base/words.h"
#include "profile/run.h"

enum time_kind {
	TIME_NONE,
	TIME_SINCE_START, /* on the profile's time base */
	TIME_BEFORE_END,
	TIME_WALL,   /* since 1970 */
	TIME_OF_DAY, /* since midnight, on the last such day of the run */
};

struct time_point {
	enum time_kind kind;
	int64_t ns;
};

/* All zeros is the whole of each run. */
struct window {
	struct time_point from;
	struct time_point to;
	/*
	 * In place of those, for a view that follows live runs. Each run's window begins at its
	 * moment here, and leaves out the intervals that may still gain calls.
	 */
	const uint32_t *first_moments;
};

static inline bool window_is_set(const struct window *window)
{
	return window->from.kind || window->to.kind || window->first_moments;
}

/* On the profile's time base. */
struct time_span {
	double from_ns;
	double to_ns;
};

/* What was asked for, as this run's clock has it. An end that was not given is infinite. */
struct time_span window_asked(const struct window *window, const struct run *run);

/*
 * Sets the run's `window` to the nearest intervals. Its length must be known. `read_at_ns` is the
 * time before its results were read.
 */
void window_place(const struct window *window, const struct trace_header *header,
		  uint64_t read_at_ns, struct run *run);

/* Whether a call that is marked with this moment ended in the run's window. */
static inline bool window_holds(const struct run *run, uint32_t moment)
{
	if (moment > run->now)
		moment = run->now;
	return moment >= run->window.first_moment && moment < run->window.end_moment;
}

/* Whether recording was paused in the run's window, as far as its trace can tell. */
static inline bool window_may_hold_pause(const struct run *run)
{
	return run->window.paused_ns >= 1 ||
	       (run->window.may_hide_pauses && run->window.to_ns > run->window.from_ns);
}

struct dated_span {
	struct time_span span;
	int64_t from_wall_ns;
	int64_t to_wall_ns;
};

static inline struct dated_span window_dated(struct time_span span, const struct run *run)
{
	return (struct dated_span){ span, run_wall_ns(run, span.from_ns),
				    run_wall_ns(run, span.to_ns) };
}

/* 2.00 s to 4.00 s (2027-01-02 16:04:12.345 to 16:04:14.345) */
struct words window_words(struct dated_span dated);

/* The error for a window that is empty, or else lies outside this run. */
struct error *window_refuse(bool is_empty, struct dated_span run);

/* A time since the start, as --from and --to take it, and with no more digits than intervals need.
 */
struct words window_seconds(double ns);

#endif
