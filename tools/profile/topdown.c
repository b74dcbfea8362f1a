#include "profile/topdown.h"
#include "shared/cpu/topdown_events.h"
#include <math.h>

/* Leaves NAN in the roles that the method does without. */
static bool gather(const struct topdown_method *method, topdown_count *count, const void *context,
		   double counts[TOPDOWN_ROLE_COUNT])
{
	for (int role = 0; role < TOPDOWN_ROLE_COUNT; role++) {
		const char *event = method->events[role].name;

		counts[role] = event ? count(context, event) : NAN;
		if (event && isnan(counts[role]) && role != TOPDOWN_DROPPED)
			return false;
	}
	/* It is a small correction, which traces of earlier releases lack. */
	if (isnan(counts[TOPDOWN_DROPPED]))
		counts[TOPDOWN_DROPPED] = 0;
	return true;
}

/* Each method measures all shares but one, and that one is the rest. */
static enum topdown_share measure_slots(const struct topdown_method *method, const double *counts,
					double slots[SHARE_COUNT])
{
	slots[SHARE_RETIRING] = counts[TOPDOWN_RETIRED];
	slots[SHARE_FRONT_END] = counts[TOPDOWN_FRONT_END] - counts[TOPDOWN_DROPPED];
	slots[SHARE_BACK_END] = counts[TOPDOWN_BACK_END];
	slots[SHARE_BAD_SPECULATION] = counts[TOPDOWN_ISSUED] - counts[TOPDOWN_RETIRED];
	slots[SHARE_SIBLING] = NAN;
	if (!method->events[TOPDOWN_ISSUED].name)
		return SHARE_BAD_SPECULATION;
	if (method->events[TOPDOWN_BACK_END].name)
		return SHARE_SIBLING;
	slots[SHARE_BAD_SPECULATION] += method->slots_per_total * counts[TOPDOWN_RECOVERY];
	return SHARE_BACK_END;
}

static bool divide(const struct topdown_method *method, const double *counts,
		   double shares[SHARE_COUNT])
{
	double total = method->slots_per_total * counts[TOPDOWN_TOTAL];
	double slots[SHARE_COUNT];
	enum topdown_share rest = measure_slots(method, counts, slots);
	double measured = 0;

	if (total <= 0)
		return false;
	for (int i = 0; i < SHARE_COUNT; i++) {
		if (slots[i] < 0)
			slots[i] = 0;
		measured += isnan(slots[i]) ? 0 : slots[i];
	}
	/* Counters are read one after another, so the parts can exceed the whole by a little. */
	total = fmax(total, measured);
	slots[rest] = total - measured;
	for (int i = 0; i < SHARE_COUNT; i++)
		shares[i] = slots[i] / total;
	return true;
}

bool topdown_shares(topdown_count *count, const void *context, double shares[SHARE_COUNT])
{
	const struct topdown_method *found = NULL;
	double counts[TOPDOWN_ROLE_COUNT];

	for (int i = 0; i < SHARE_COUNT; i++)
		shares[i] = NAN;
	for (int i = 0; i < TOPDOWN_METHOD_COUNT; i++) {
		if (!gather(&topdown_methods[i], count, context, counts))
			continue;
		/* Traces of different CPUs were merged, and their cycles cannot be told apart. */
		if (found)
			return false;
		found = &topdown_methods[i];
	}
	return found && gather(found, count, context, counts) && divide(found, counts, shares);
}

bool topdown_owns_event(const char *event)
{
	for (int i = 0; i < TOPDOWN_METHOD_COUNT; i++) {
		for (int role = 0; role < TOPDOWN_ROLE_COUNT; role++) {
			const struct counter_event *own = &topdown_methods[i].events[role];

			if (own->type == PERF_TYPE_RAW && !strcmp(own->name, event))
				return true;
		}
	}
	return false;
}
