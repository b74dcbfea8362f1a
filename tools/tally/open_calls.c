#include "tally/open_calls.h"
#include "profile/ending.h"
#include "profile/histogram.h"
#include "profile/open_call.h"
#include "tally/stacks.h"
#include "trace/running.h"
#include <math.h>

/* ---- Until when a process's calls were open ---- */

struct horizon {
	double ns; /* on the profile's time base */
	bool is_estimate;
};

static struct horizon at_monotonic(const struct translation *translation, uint64_t ns)
{
	return (struct horizon){ translation->run->start_ns +
					 time_between(translation->trace->header.start_monotonic_ns,
						      ns),
				 false };
}

/* Unless a launcher saw it, a kill leaves no time, and the run's end is the last thing known. */
static struct horizon horizon_of(const struct translation *translation,
				 const struct process *process, uint64_t read_at_ns)
{
	const struct trace_header *header = &translation->trace->header;
	const struct run *run = translation->run;
	uint64_t end_ticks =
		process->successor ? process->successor->start_ticks : process->end_ticks;

	if (process->is_running)
		return at_monotonic(translation, read_at_ns);
	if (end_ticks)
		return (struct horizon){ run_time_ns(run, end_ticks), false };
	if (process->first_program == run->first_process && header->has_wait_status)
		return at_monotonic(translation, header->wait_monotonic_ns);
	return (struct horizon){ run->start_ns + run->elapsed_ns, true };
}

/* ---- The calls ---- */

/* A real path is far shorter. */
#define MOST_ENCLOSING_CALLS 8192

static const struct path *translate_path(struct translation *translation,
					 const struct thread_results *results, uint32_t number)
{
	AUTO_ARRAY ARRAY(const struct trace_path *) steps = { 0 };
	const struct path *path = NULL;

	while (number && steps.count < MOST_ENCLOSING_CALLS)
		number = (*ARRAY_ADD(&steps, results->paths.items[number - 1]))->record.id;
	while (steps.count) {
		const struct trace_path *step = steps.items[--steps.count];
		unsigned kind = step->record.flags;

		if (kind == PATH_CUT_AGAIN || kind == PATH_STACK || path_is_value(kind))
			continue;
		path = registry_path(
			translation->registry,
			kind == PATH_CUT ? registry_cut_path(translation->registry) : path,
			translation_definition(translation, results->catalog, step->subject)
				->function,
			kind == PATH_RECURSIVE);
	}
	return path;
}

static struct call translate_entry(struct translation *translation,
				   const struct thread_results *results,
				   const struct trace_loose *entry)
{
	struct fold_call folded = { .start_ticks = entry->ticks,
				    .value = entry->value_count ? entry->values[0] : 0,
				    .tuple = entry->value_count
						     ? results_tuple(results, entry->values[0])
						     : NULL,
				    .site = entry->site,
				    .kind = CELL_UNFINISHED,
				    .has_value = entry->value_count };
	struct call call;

	translation_call(translation, results->catalog, &folded, NULL, &call);
	call.site = translation_site_inside(translation, results->catalog, call.site,
					    results_enclosing(results, entry->record.id));
	call.enclosing = translate_path(translation, results, entry->record.id);
	call.stack = stack_of_call(translation, results->catalog,
				   catalog_site(results->catalog, entry->site), call.site,
				   results_stack(results, entry->record.id));
	call.depth = call.enclosing ? call.enclosing->depth : 0;
	return call;
}

static bool is_in_flight(const struct trace_loose *loose)
{
	return loose->pairing && loose->record.flags == LOOSE_IN_FLIGHT;
}

/* Nothing runs when a thread exits, and a thread that survives an exec has a later record. */
static bool is_current(const struct translation *translation, const struct thread_results *results,
		       const struct thread *thread)
{
	if (!translation->trace->is_live)
		return results->record.last_ticks >= thread->last_ticks;
	return thread->process->is_running && results->has_log &&
	       !thread_has_exited(&thread->process->record, thread->tid);
}

static void add_thread(struct translation *translation, const struct thread_results *results,
		       uint64_t read_at_ns)
{
	const struct thread *thread =
		translation_thread(translation, results->catalog, &results->record);
	struct horizon horizon = horizon_of(translation, thread->process, read_at_ns);
	bool is_innermost = true;

	/* The fold ended them from the innermost outwards. */
	ARRAY_EACH(loose, &results->loose_events) {
		if (!is_in_flight(*loose))
			continue;
		if (is_innermost && !is_current(translation, results, thread))
			return;

		struct open_call open = { .call = translate_entry(translation, results, *loose) };
		bool is_ending = function_never_returns(open.call.site->definition->function);

		if (is_ending && is_innermost && !thread->process->is_running)
			horizon = (struct horizon){ open.call.start_ns, false };
		is_innermost = false;
		open.call.thread = thread;
		open.age_ns = horizon.ns < open.call.start_ns ? 0 : horizon.ns - open.call.start_ns;
		open.age_is_estimate = horizon.is_estimate;
		if (!is_ending)
			ARRAY_ADD(&translation->run->open_calls, open);
	}
}

/* ---- What is usual. Rows will not do, since they may be split, or cover part of the run. ---- */

struct record_of_function {
	const struct function *function;

	struct histogram histogram; /* in ns */
	uint64_t calls;
};

static void add_cell(struct translation *translation, const struct trace_site *site,
		     const struct trace_cell *cell, struct record_of_function *record)
{
	double probe_ticks = translation_probe_ticks(translation, site->record.flags);
	double ticks_per_ns = translation->run->clock.ticks_per_ns.value;
	double calls = (double)cell->count;

	record->calls += cell->count;
	histogram_add(&record->histogram,
		      (struct bin){ .calls = calls,
				    .sum = ((double)cell->sum - calls * probe_ticks) / ticks_per_ns,
				    .min = ((double)cell->min - probe_ticks) / ticks_per_ns,
				    .max = ((double)cell->max - probe_ticks) / ticks_per_ns },
		      0);
}

static void gather_thread(struct translation *translation, const struct thread_results *results,
			  const struct map *by_function, struct map *returned_sites)
{
	ARRAY_EACH(cell, &results->cells) {
		unsigned kind = cell_key_kind((*cell)->key);
		uint32_t number = cell_key_site((*cell)->key);

		if ((kind != CELL_LEAF && kind != CELL_NET) || !(*cell)->count)
			continue;

		const struct site *site = translation_site(translation, results->catalog, number);
		struct record_of_function *record =
			map_get_pointer(by_function, (uintptr_t)site->definition->function);

		if (!record)
			continue;
		add_cell(translation, catalog_site(results->catalog, number), *cell, record);
		map_set(returned_sites, (uintptr_t)site, true);
	}
}

static struct usual_times usual_times_of(const struct record_of_function *record)
{
	const struct histogram *histogram = &record->histogram;

	if (!record->calls)
		return (struct usual_times){ 0, NAN, NAN, NAN };
	return (struct usual_times){ record->calls, fmax(histogram_quantile(histogram, 0.5), 0),
				     fmax(histogram_quantile(histogram, 0.99), 0),
				     fmax(histogram_max(histogram), 0) };
}

static void find_usual_times(struct translation *translation, const struct results *results)
{
	struct run *run = translation->run;
	CLEANUP(intern_deinit) struct intern_table records = { 0 };
	AUTO_MAP struct map by_function = { 0 };
	AUTO_MAP struct map returned_sites = { 0 };

	ARRAY_EACH(open, &run->open_calls) {
		struct record_of_function identity = {
			.function = open->call.site->definition->function
		};

		map_set_pointer(&by_function, (uintptr_t)identity.function,
				INTERN(&records, &identity, histogram, NULL));
	}
	ARRAY_EACH(thread, &results->threads)
		if (records.items.count && run->clock.ticks_per_ns.value > 0)
			gather_thread(translation, *thread, &by_function, &returned_sites);
	INTERN_EACH(struct record_of_function, record, &records)
		if (record->calls)
			histogram_finish(&record->histogram);
	ARRAY_EACH(open, &run->open_calls) {
		open->usual = usual_times_of(map_get_pointer(
			&by_function, (uintptr_t)open->call.site->definition->function));
		open->site_has_returned = map_get(&returned_sites, (uintptr_t)open->call.site);
	}
	INTERN_EACH(struct record_of_function, record, &records)
		histogram_deinit(&record->histogram);
}

void open_calls_read(struct translation *translation, const struct results *results,
		     uint64_t read_at_ns)
{
	ARRAY_EACH(thread, &results->threads)
		add_thread(translation, *thread, read_at_ns);
	find_usual_times(translation, results);
}
