/*
 * Under sampling, the timed calls from one place on one path stand for the skipped ones there. A
 * function's first calls are always timed, so they stand only for themselves.
 */
#include "tally/tally_parts.h"

struct typical_entry {
	const struct function *function;
	struct typical_call call;
};

struct typical_call *tally_typical_call(struct tally *tally, const struct site *site)
{
	struct typical_entry identity = { .function = site->definition->function };

	return &INTERN(&tally->typical_calls, &identity, call, NULL)->call;
}

static bool is_first_calls(const struct trace_site *site)
{
	return site->record.flags & SITE_FIRST_CALLS;
}

void tally_find_typical_calls(struct tally *tally, const struct results *results)
{
	ARRAY_EACH(thread, &results->threads) {
		const struct catalog *catalog = (*thread)->catalog;

		ARRAY_EACH(cell, &(*thread)->cells) {
			if (!tally_reports(tally, *cell))
				continue;

			uint32_t number = cell_key_site((*cell)->key);
			const struct trace_site *site = catalog_site(catalog, number);
			struct typical_call *typical = tally_typical_call(
				tally, translation_site(&tally->translation, catalog, number));
			struct mean_ticks *mean =
				is_first_calls(site) ? &typical->first : &typical->sampled;

			mean->calls += (double)(*cell)->count;
			mean->ticks += tally_cell_ticks(tally, *cell, site);
		}
	}
}

static uint64_t place_of(const struct group *group)
{
	return map_pair(group->call_path, group->site->number);
}

static void add_to(struct map *counts, const struct group *group, uint64_t calls)
{
	if (calls)
		map_set(counts, place_of(group), map_get(counts, place_of(group)) + calls);
}

static void guess_skipped_calls(struct tally *tally, struct group *group)
{
	const struct typical_call *typical = tally_typical_call(tally, group->site);
	const struct mean_ticks *mean =
		typical->sampled.calls > 0 ? &typical->sampled : &typical->first;
	double calls = (double)group->untimed[CELL_SKIPPED];

	if (mean->calls > 0) {
		group->returned += calls;
		group->all_ticks += calls * mean->ticks / mean->calls;
	}
}

static uint64_t typical_samples(const struct group *group)
{
	return is_first_calls(group->record) ? 0 : group->timed - group->one_offs.calls;
}

static void weigh_groups(struct tally *tally)
{
	AUTO_MAP struct map sampled = { 0 };
	AUTO_MAP struct map skipped = { 0 };

	if (tally->has_skipped_calls) {
		ARRAY_EACH(group, &tally->groups) {
			add_to(&sampled, group, typical_samples(group));
			add_to(&skipped, group, group->untimed[CELL_SKIPPED]);
		}
	}
	ARRAY_EACH(group, &tally->groups) {
		double sampled_calls = (double)map_get(&sampled, place_of(group));

		group->weight = 1;
		if (sampled_calls > 0 && !is_first_calls(group->record))
			group->weight += (double)map_get(&skipped, place_of(group)) / sampled_calls;
		group->returned = group->weight * (double)group->timed -
				  (group->weight - 1) * (double)group->one_offs.calls;
		group->all_ticks =
			group->weight * group->ticks - (group->weight - 1) * group->one_offs.ticks;
		if (sampled_calls == 0 && group->untimed[CELL_SKIPPED])
			guess_skipped_calls(tally, group);
	}
}

void tally_weigh(struct tally *tally)
{
	weigh_groups(tally);
	if (tally->has_skipped_calls) {
		tally_find_one_offs(tally);
		weigh_groups(tally);
	}
}
