#include "tally/processes.h"
#include "tally/tally_parts.h"

static struct group *add_group(struct tally *tally, uint64_t key)
{
	const struct thread_results *results = tally->results;
	uint32_t path = cell_key_path(key);
	uint32_t site = cell_key_site(key);

	map_set(&tally->group_positions, map_pair(path, site), tally->groups.count + 1);
	return ARRAY_ADD(&tally->groups, (struct group){
						 .site = translation_site(&tally->translation,
									  results->catalog, site),
						 .record = catalog_site(results->catalog, site),
						 .path = path,
						 .call_path = results_call_path(results, path),
					 });
}

static void gather_cell(struct tally *tally, const struct trace_cell *cell)
{
	struct group *group = tally_group(tally, cell->key) ?: add_group(tally, cell->key);
	unsigned kind = cell_key_kind(cell->key);

	if (tally_reports(tally, cell))
		group->ticks += tally_cell_ticks(tally, cell, group->record);
	if (kind == CELL_NET) {
		const struct trace_parent_cell *parent = (const struct trace_parent_cell *)cell;

		group->child_calls += (double)parent->child_calls;
		group->child_net_ticks += (double)parent->child_ticks;
	}
	if (kind == CELL_LEAF || kind == CELL_NET) {
		group->timed += cell->count;
		group->net_ticks += (double)cell->sum;
	} else if (kind <= CELL_LAST_CALL_KIND) {
		group->untimed[kind] += cell->count;
		tally->has_skipped_calls |= kind == CELL_SKIPPED;
	} else if (kind >= CELL_SET_ASIDE) {
		tally_gather_counts(group, cell);
	} else if (kind == CELL_UNMATCHED_END) {
		__atomic_add_fetch(&group->site->definition->function->unmatched_ends, cell->count,
				   __ATOMIC_RELAXED);
	}
}

static void tally_thread(struct tally *tally, const struct thread_results *results)
{
	struct thread *thread =
		translation_thread(&tally->translation, results->catalog, &results->record);

	thread->overhead_ticks += results->record.overhead_ticks;
	tally->thread = thread;
	tally->results = results;
	tally->groups.count = 0;
	tally->has_skipped_calls = false;
	ARRAY_EACH(cell, &results->cells)
		gather_cell(tally, *cell);
	tally_use_counted_cycles(tally);
	tally_weigh(tally);
	tally_nest(tally);
	tally_add_to_rows(tally);
	ARRAY_EACH(group, &tally->groups)
		free(group->counts);
	map_deinit(&tally->group_positions);
}

void tally_trace(struct profile *profile, struct trace *trace, struct run *run,
		 struct tables *tables)
{
	struct tally tally = { .options = &profile->options, .tables = tables };
	struct results results;

	results_read(trace, &results);
	run_describe(run, trace, &profile->registry);
	run->losses[LOSS_CALLS] += results.lost_calls;
	run->start_ns = (double)(int64_t)(run->start_realtime_ns - profile->start_realtime_ns);
	translation_init(&tally.translation, &profile->registry, trace, run,
			 profile->options.is_raw);
	run->counts_cycles = profile->unit == UNIT_CYCLES && tally.translation.cycles_reading >= 0;

	processes_read(&tally.translation, &results);
	if (run->sample_period > 1)
		tally_find_typical_calls(&tally, &results);
	ARRAY_EACH(thread, &results.threads)
		tally_thread(&tally, *thread);
	ARRAY_EACH(catalog, &trace->catalogs) {
		translation_add_findings(&tally.translation, *catalog);
		tally_unlogged_calls(&tally, *catalog);
	}
	run_measure(run, trace);

	ARRAY_FREE(&tally.groups);
	intern_deinit(&tally.typical_calls);
	translation_deinit(&tally.translation);
	results_deinit(&results);
}
