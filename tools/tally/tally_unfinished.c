/*
 * A call that never returned has no time of its own, but the calls that returned inside it do.
 * Those belong to the nearest call that did return, and may be the outermost of a recursion.
 */
#include "tally/tally_steps.h"
#include <math.h>

/* The returned calls know their children's time, but under sampling only their number is exact. */
static double unreturned_share(const struct tally *tally, const struct step *step)
{
	if (step->unfinished == 0)
		return 0;
	if (tally->has_skipped_calls || step->opening_ticks <= 0 || step->inner_net_ticks <= 0)
		return step->unfinished / (step->unfinished + step->returned);
	return fmax(1 - step->claimed_net_ticks / step->inner_net_ticks, 0);
}

void pass_up_unreturned(const struct tally *tally, struct step *steps)
{
	/* A path has a higher number than its parent. */
	for (size_t number = tally->results->paths.count; number; number--) {
		struct step *step = &steps[number];
		struct step *parent = &steps[step->parent];

		step->unreturned_share = unreturned_share(tally, step);
		if (step->is_recursive)
			continue;
		parent->inner_net_ticks += step->unreturned_share * step->inner_net_ticks;
		parent->inner_ticks += step->unreturned_share * step->inner_ticks;
	}
}

double outermost_share(const struct step *steps, const struct group *group)
{
	const struct function *function = group->site->definition->function;
	double share = 1;
	uint32_t at = group->call_path;

	for (int walked = 0; at && share > 0 && walked < MAX_STEPS_WALKED; walked++) {
		const struct step *step = &steps[at];

		/* Another function's recursive step may have replaced one of this function's. */
		if (step->function == function)
			share *= step->unreturned_share;
		else if (step->is_recursive && step->opening_ticks > 0)
			share *= fmax(step->unreturned_share,
				      step->first_opening_ticks / step->opening_ticks);
		at = step->parent;
	}
	return at ? 0 : fmin(share, 1);
}
