#include "views/calls/call_window.h"
#include "profile/open_call.h"

static struct error *check_span(const struct profile *profile, struct time_span asked)
{
	const struct dated_span whole = profile_whole_span(profile);

	if (fmax(asked.from_ns, whole.span.from_ns) <= fmin(asked.to_ns, whole.span.to_ns))
		return NULL;
	return window_refuse(asked.from_ns > asked.to_ns, whole);
}

struct error *call_window_init(struct call_window *window, const struct profile *profile,
			       const struct window *asked)
{
	*window = (struct call_window){ .span = profile_window_asked(profile, asked) };
	ARRAY_EACH(run, &profile->runs)
		ARRAY_EACH(open, &run->open_calls)
			if (open->call.thread->process->is_running ||
			    open->call.start_ns + open->age_ns >= window->span.from_ns)
				map_set(&window->open_calls, call_key(&open->call), true);
	return window_is_set(asked) ? check_span(profile, window->span) : NULL;
}

void call_window_deinit(struct call_window *window)
{
	map_deinit(&window->open_calls);
}

bool call_window_overlaps(const struct call_window *window, const struct call *call)
{
	if (isnan(call->wall_ns) && map_get(&window->open_calls, call_key(call)))
		return round(call->start_ns) <= window->span.to_ns;
	return call_overlaps(call, window->span);
}
