#include "profile/window.h"
#include "base/now.h"
#include "base/wall_time.h"
#include "shared/format/time_grid.h"
#include <math.h>
#include <string.h>

#define MINUTE_NS (60 * (int64_t)NS_PER_SECOND)
#define MINUTES_PER_DAY 1440
#define HALF_A_DAY_NS (12 * 3600e9)
#define WALL_DIGITS 3

/* ---- What was asked for ---- */

/* Summer time ends by setting clocks back one of these steps or two, and they repeat that time. */
#define SUMMER_STEP_NS (30 * MINUTE_NS)
#define MOST_SUMMER_STEPS 2
/* One day either way is not enough, since clocks skip some times as summer time begins. */
#define DAYS_AROUND_END 2

static bool clocks_showed(int64_t wall_ns, int64_t clock_ns)
{
	int64_t shown_ns;

	return wall_time_read_clock(wall_time_clock(wall_ns, 0).text, &shown_ns) &&
	       shown_ns / MINUTE_NS == clock_ns / MINUTE_NS % MINUTES_PER_DAY;
}

/* The last time that clocks showed this in the run, or else the time that is nearest to the run. */
static double time_of_day_ns(int64_t clock_ns, const struct run *run, double after_ns)
{
	const double end_ns = run->start_ns + run->elapsed_ns;
	double earlier_ns = -INFINITY;
	double later_ns = INFINITY;

	for (int days = -DAYS_AROUND_END; days <= DAYS_AROUND_END; days++) {
		int64_t on_day_ns = wall_time_on_day(run_wall_ns(run, end_ns), days, clock_ns);

		for (int steps = -MOST_SUMMER_STEPS; steps <= MOST_SUMMER_STEPS; steps++) {
			int64_t wall_ns = on_day_ns + steps * SUMMER_STEP_NS;
			double ns = run_time_of_wall(run, wall_ns);

			if (!clocks_showed(wall_ns, clock_ns))
				continue;
			if (ns <= end_ns)
				earlier_ns = fmax(earlier_ns, ns);
			else
				later_ns = fmin(later_ns, ns);
		}
	}

	bool is_later_nearer = later_ns - end_ns < run->start_ns - earlier_ns;
	bool ends_a_short_window = earlier_ns < after_ns && later_ns - after_ns < HALF_A_DAY_NS;

	return is_later_nearer || ends_a_short_window ? later_ns : earlier_ns;
}

static double time_ns(struct time_point point, const struct run *run, double after_ns)
{
	switch (point.kind) {
	case TIME_BEFORE_END:
		return run->start_ns + run->elapsed_ns - (double)point.ns;
	case TIME_WALL:
		return run_time_of_wall(run, point.ns);
	case TIME_OF_DAY:
		return time_of_day_ns(point.ns, run, after_ns);
	default:
		return (double)point.ns;
	}
}

struct time_span window_asked(const struct window *window, const struct run *run)
{
	double from_ns = window->from.kind ? time_ns(window->from, run, -INFINITY) : -INFINITY;

	return (struct time_span){ from_ns,
				   window->to.kind ? time_ns(window->to, run, from_ns) : INFINITY };
}

/* ---- Where that falls. These count in moments, with fractions. ---- */

static double run_moments(const struct run *run)
{
	return run->elapsed_ticks / (double)run->moment_ticks;
}

static struct grid_interval interval_at(const struct run *run, double moment)
{
	return grid_interval_at((uint32_t)fmin(fmax(moment, 0), run->now), run->now);
}

static uint64_t end_of(struct grid_interval interval)
{
	return (uint64_t)interval.start + interval.moments;
}

/* The run's end stands for that of its last interval. */
static uint64_t nearest_boundary(const struct run *run, double moment)
{
	struct grid_interval interval = interval_at(run, moment);
	double end = fmin((double)end_of(interval), run_moments(run));

	return moment - interval.start <= end - moment ? interval.start : end_of(interval);
}

static void snap(const struct window *window, struct run *run)
{
	struct time_span asked = window_asked(window, run);
	double from = fmax((asked.from_ns - run->start_ns) / run_moment_ns(run), 0);
	double to = fmin((asked.to_ns - run->start_ns) / run_moment_ns(run), run_moments(run));
	struct run_window *placed = &run->window;

	if (!(from < to)) {
		placed->end_moment = 0;
		return;
	}
	placed->first_moment = nearest_boundary(run, from);
	if (to < run_moments(run))
		placed->end_moment = nearest_boundary(run, to);
	if (placed->first_moment >= placed->end_moment || placed->first_moment > run->now) {
		struct grid_interval around = interval_at(run, (from + to) / 2);

		placed->first_moment = around.start;
		placed->end_moment = end_of(around);
	}
}

/* A thread may be held up between the end of a call and its event, by a fold or for want of a CPU.
 */
#define UNSETTLED_MOMENTS 4

static void follow(uint32_t first_moment, double read_ns, struct run *run)
{
	run->window.first_moment = nearest_boundary(run, first_moment);
	if (run_is_live(run))
		run->window.end_moment =
			interval_at(run, read_ns / run_moment_ns(run) - UNSETTLED_MOMENTS).start;
	if (run->window.end_moment < run->window.first_moment)
		run->window.end_moment = run->window.first_moment;
}

/* Only the last pause that ended and the current one have a known time. The rest came earlier. */
static double paused_ns_before(const struct trace_header *header, double since_start_ns)
{
	double left_ns =
		time_between(header->start_monotonic_ns, header->resumed_at_ns) - since_start_ns;
	double ns =
		(double)header->paused_ns - fmin(fmax(left_ns, 0), (double)header->last_pause_ns);
	double current_ns =
		since_start_ns - time_between(header->start_monotonic_ns, header->paused_at_ns);

	return ns + (header->paused ? fmax(current_ns, 0) : 0);
}

static void find_pauses(const struct trace_header *header, struct run *run)
{
	struct run_window *window = &run->window;
	double from_ns = window->from_ns - run->start_ns;
	double last_began_ns = time_between(header->start_monotonic_ns, header->resumed_at_ns) -
			       (double)header->last_pause_ns;

	window->paused_by_end_ns = paused_ns_before(header, window->to_ns - run->start_ns);
	window->paused_ns = fmax(window->paused_by_end_ns - paused_ns_before(header, from_ns), 0);
	window->may_hide_pauses =
		header->paused_ns > header->last_pause_ns && from_ns < last_began_ns;
}

void window_place(const struct window *window, const struct trace_header *header,
		  uint64_t read_at_ns, struct run *run)
{
	struct run_window *placed = &run->window;

	*placed = (struct run_window){ .end_moment = UINT64_MAX,
				       .to_ticks = run->elapsed_ticks,
				       .from_ns = run->start_ns,
				       .to_ns = run->start_ns + run->elapsed_ns };
	if (!run_has_time_axis(run))
		return;
	run->now = (uint32_t)fmin(run_moments(run), UINT32_MAX);
	if (window->first_moments)
		follow(window->first_moments[run->index],
		       time_between(header->start_monotonic_ns, read_at_ns), run);
	else if (window_is_set(window))
		snap(window, run);
	placed->is_part = placed->first_moment || placed->end_moment <= run->now;
	placed->to_ticks =
		fmin((double)placed->end_moment * (double)run->moment_ticks, run->elapsed_ticks);
	placed->from_ticks =
		fmin((double)placed->first_moment * (double)run->moment_ticks, placed->to_ticks);
	placed->from_ns = run->start_ns + placed->from_ticks / run->clock.ticks_per_ns.value;
	placed->to_ns = run->start_ns + placed->to_ticks / run->clock.ticks_per_ns.value;
	find_pauses(header, run);
}

/* ---- In words ---- */

struct words window_seconds(double ns)
{
	return words_format("%.2f s", ns / NS_PER_SECOND);
}

struct words window_words(struct dated_span dated)
{
	struct words from = wall_time_dated(dated.from_wall_ns, WALL_DIGITS);
	struct words to = wall_time_dated(dated.to_wall_ns, WALL_DIGITS);
	size_t date_bytes = strcspn(from.text, " ") + 1;

	return words_format("%s to %s (%s to %s)", window_seconds(dated.span.from_ns).text,
			    window_seconds(dated.span.to_ns).text, from.text,
			    to.text + (strncmp(from.text, to.text, date_bytes) ? 0 : date_bytes));
}

struct error *window_refuse(bool is_empty, struct dated_span run)
{
	if (is_empty)
		return error_create("the window is empty: it must begin before it ends");
	return error_create("the window lies outside the run, which went from %s",
			    window_words(run).text);
}
