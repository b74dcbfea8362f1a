#include "load/kept_insides.h"
#include "load/kept_calls.h"
#include <math.h>

/* A ring holds no more, and the fold's own notes do well enough for a call that has more. */
#define MOST_CALLS (TRACE_RING_SEGMENTS * TRACE_SEGMENT_EVENTS / 2)

struct search {
	struct call *slow;
	struct inside *found; /* so far; it counts only once the slow call itself is met */
	struct search *next;  /* of the same thread */
};

/* Where calls were skipped, the fold's glimpses and samples say more than the events do. */
static bool is_worth_a_search(const struct call *slow)
{
	if (slow->inside && (slow->inside->is_whole || slow->thread->has_skipped_calls))
		return false;
	return slow->nested_calls <= MOST_CALLS || slow->nested_calls == CALLS_UNKNOWN;
}

static void conclude(struct search *search, const struct call *kept)
{
	struct call own = *search->slow;

	own.nested_calls = kept->nested_calls;
	own.children = kept->children;
	own.counts = kept->counts;
	inside_describe(search->found, &own);
	search->found->is_whole = true;
	search->slow->inside = search->found;
}

static bool take_call(void *context, const struct call *call)
{
	const struct map *by_thread = context;

	for (struct search *search = map_get_pointer(by_thread, (uintptr_t)call->thread); search;
	     search = search->next) {
		if (search->found->is_whole || search->found->calls.count > 1 + MOST_CALLS)
			continue;
		if (call_lies_inside(call, search->slow))
			inside_add(search->found, call);
		else if (call_key(call) == call_key(search->slow) && !isnan(call->duration))
			conclude(search, call);
	}
	return true;
}

struct error *profile_complete_insides(struct profile *profile, struct call *const *calls,
				       size_t count)
{
	AUTO_FREE struct search *searches = memory_zeroed(count, sizeof(*searches));
	AUTO_MAP struct map by_thread = { 0 };
	struct call_visitor visitor = { .call = take_call,
					.context = &by_thread,
					.wants_all = true };
	struct call_span span;

	for (size_t i = 0; i < count; i++) {
		uintptr_t thread = (uintptr_t)calls[i]->thread;

		if (!is_worth_a_search(calls[i]))
			continue;
		searches[i] =
			(struct search){ calls[i],
					 inside_create(profile_run_of(profile, calls[i]), calls[i]),
					 map_get_pointer(&by_thread, thread) };
		map_set_pointer(&by_thread, thread, &searches[i]);
	}

	struct error *error =
		by_thread.table.count ? profile_visit_calls(profile, &visitor, &span) : NULL;

	for (size_t i = 0; i < count; i++) {
		if (!calls[i]->inside)
			calls[i]->inside =
				inside_create(profile_run_of(profile, calls[i]), calls[i]);
		inside_arrange(calls[i]->inside);
	}
	return error;
}
