#include "views/top/watch.h"
#include "load/load.h"
#include "shared/format/time_grid.h"
#include <math.h>

static struct error *load(const struct watch *watch, const uint32_t *first_moments,
			  struct profile **profile)
{
	struct profile_options options = watch->options;

	options.window.first_moments = first_moments;
	options.is_quiet = options.omits_details = true;
	return profile_load(watch->paths, watch->path_count, &options, profile);
}

static bool has_same_runs(const struct profile *now, const struct profile *before)
{
	if (now->runs.count != before->runs.count)
		return false;
	ARRAY_EACH(run, &now->runs)
		if (run->run_id != before->runs.items[run->index].run_id)
			return false;
	return true;
}

/* A trace dates only its last pauses, but two readings tell how long all those between them were.
 */
static double active_ns(const struct run *run, const struct run *before)
{
	const struct run_window *window = &run->window;
	double paused_ns = before && window->may_hide_pauses
				   ? window->paused_by_end_ns - before->window.paused_by_end_ns
				   : window->paused_ns;

	if (!before)
		return run->elapsed_ns - run->paused_ns;
	return fmax(window->to_ns - window->from_ns - fmax(paused_ns, 0), 0);
}

/* The first window leaves out the open interval, which holds calls from before the watch. */
static uint32_t next_moment(const struct run *run, bool was_followed)
{
	struct grid_interval open = grid_interval_at(run->now, run->now);

	if (!run_is_live(run))
		return UINT32_MAX;
	return was_followed ? run->window.end_moment : open.start + open.moments;
}

/* `before` is NULL if the profile is of whole runs. */
static void take(struct watch *watch, struct profile *now, const struct profile *before)
{
	watch->is_since_start = !before;
	watch->is_live = profile_is_live(now);
	watch->is_paused = true;
	watch->interval_ns = 0;
	watch->end_ns = profile_window(now).to_ns;
	ARRAY_EACH(run, &now->runs) {
		watch->is_paused &= run->is_paused;
		watch->interval_ns =
			fmax(watch->interval_ns,
			     active_ns(run, before ? &before->runs.items[run->index] : NULL));
		watch->next_moments[run->index] = next_moment(run, before);
	}
	profile_destroy(watch->latest);
	watch->latest = now;
}

static struct error *begin(struct watch *watch)
{
	struct profile *whole;
	struct error *error = load(watch, NULL, &whole);

	if (error)
		return error;
	take(watch, whole, NULL);
	return watch->is_live ? profile_check_time_axis(whole) : NULL;
}

struct error *watch_advance(struct watch *watch, bool *has_moved)
{
	AUTO_PROFILE struct profile *now = NULL;

	*has_moved = true;
	if (!watch->latest) {
		watch->next_moments =
			memory_zeroed(watch->path_count, sizeof(*watch->next_moments));
		return begin(watch);
	}

	struct error *error = load(watch, watch->next_moments, &now);

	if (error)
		return error;
	if (!has_same_runs(now, watch->latest))
		return begin(watch);

	struct time_span span = profile_window(now);

	*has_moved = span.to_ns > span.from_ns || !profile_is_live(now);
	if (*has_moved)
		take(watch, TAKE(now), watch->latest);
	return NULL;
}

void watch_deinit(struct watch *watch)
{
	profile_destroy(watch->latest);
	free(watch->next_moments);
}
