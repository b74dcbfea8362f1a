/*
 * Sampling may happen on a stall, such as a preemption. Standing for N calls, it could outlast its
 * thread many times over. Where that refutes the estimate, the call stands only for itself.
 */
#include "tally/tally_parts.h"
#include <math.h>

/* One-offs are few, and far slower than the rest. Coroutines' calls overlap, but are neither. */
#define ONE_OFF_MOST_SHARE 0.1
#define ONE_OFF_LEAST_FACTOR 8
#define TIPPING_SHARE 0.1

/* A recursion's calls overlap, so together they may well outlast the thread. */
static bool has_itself_open(const struct tally *tally, const struct group *group)
{
	uint32_t at = group->call_path;

	for (int walked = 0; at && walked < MAX_STEPS_WALKED; walked++) {
		const struct trace_path *path = tally->results->paths.items[at - 1];

		if (path->subject == group->record->definition)
			return true;
		at = path->record.id;
	}
	return false;
}

/* Its stand-ins would outlast the thread alone, or are much of why the whole group does. */
static bool is_impossible(const struct tally *tally, const struct group *group,
			  const struct trace_cell *cell)
{
	double life_ticks = (double)(tally->thread->last_ticks - tally->thread->start_ticks);
	double claim_ticks = group->weight * (double)cell->min;
	bool tips_the_group =
		group->all_ticks > life_ticks && claim_ticks > TIPPING_SHARE * life_ticks &&
		(double)cell->min * group->returned > ONE_OFF_LEAST_FACTOR * group->all_ticks;

	return group->weight > 1 && (claim_ticks > life_ticks || tips_the_group) &&
	       (cell_key_kind(cell->key) == CELL_LEAF || !has_itself_open(tally, group));
}

static bool stand_out(struct tally *tally, const struct group *group)
{
	const struct one_offs *one_offs = &group->one_offs;
	struct mean_ticks rest = { (double)(group->timed - one_offs->calls),
				   group->ticks - one_offs->ticks };

	if (rest.calls <= 0)
		rest = tally_typical_call(tally, group->site)->first;
	return (double)one_offs->calls <= fmax(ONE_OFF_MOST_SHARE * (double)group->timed, 1) &&
	       (double)one_offs->from_ticks * rest.calls > ONE_OFF_LEAST_FACTOR * rest.ticks &&
	       !(group->counts && group->counts->replaces_ticks);
}

static struct group *group_reporting(const struct tally *tally, const struct trace_cell *cell)
{
	return cell->count && tally_reports(tally, cell) ? tally_group(tally, cell->key) : NULL;
}

void tally_find_one_offs(struct tally *tally)
{
	ARRAY_EACH(cell, &tally->results->cells) {
		struct group *group = group_reporting(tally, *cell);

		if (group && is_impossible(tally, group, *cell) &&
		    (*cell)->min <= group->one_offs.from_ticks - 1)
			group->one_offs.from_ticks = (*cell)->min;
	}
	ARRAY_EACH(cell, &tally->results->cells) {
		struct group *group = group_reporting(tally, *cell);

		if (group && tally_is_one_off(group, *cell)) {
			group->one_offs.calls += (*cell)->count;
			group->one_offs.ticks += tally_cell_ticks(tally, *cell, group->record);
		}
	}
	ARRAY_EACH(group, &tally->groups)
		if (group->one_offs.from_ticks && !stand_out(tally, group))
			group->one_offs = (struct one_offs){ 0 };
}
