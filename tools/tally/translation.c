#include "tally/translation.h"
#include "profile/counts.h"
#include "shared/cpu/counter_event.h"
#include "shared/format/summary.h"
#include "shared/format/value_type.h"
#include "symbols/perf_map.h"
#include "tally/values.h"
#include <math.h>

static void translate_events(struct translation *translation)
{
	const struct trace *trace = translation->trace;

	for (size_t i = 0; i < TRACE_MAX_COUNTERS; i++)
		translation->events[i] = -1;
	translation->cycles_reading = translation->cpu_time_reading = translation->off_cpu_event =
		-1;
	for (uint32_t i = 0; i < trace->header.counter_count; i++) {
		const struct trace_counter *counter = &trace->counters[i];

		/* The last reading is no event's. */
		if (counter->error || counter->reading + 1ULL >= trace->header.reading_count)
			continue;
		translation->events[counter->reading] =
			counts_add_event(translation->registry, counter->name);
		translation->counters[counter->reading] = counter;
		if (!strcmp(counter->name, COUNTER_CYCLES))
			translation->cycles_reading = (int)counter->reading;
		if (!strcmp(counter->name, COUNTER_TASK_CLOCK) &&
		    (translation->off_cpu_event =
			     registry_event(translation->registry, EVENT_OFF_CPU)) >= 0)
			translation->cpu_time_reading = (int)counter->reading;
	}
}

/* Version 1 numbers no threads, so there all records with one id are one thread. */
static uint64_t thread_key(const struct process *process, uint64_t number, uint32_t tid)
{
	return map_pair(process->index, number ? number : tid);
}

void translation_init(struct translation *translation, struct registry *registry,
		      struct trace *trace, struct run *run, bool is_raw)
{
	*translation = (struct translation){
		.registry = registry, .trace = trace, .run = run, .is_raw = is_raw
	};
	translate_events(translation);
	ARRAY_EACH(process, &run->processes)
		map_set_pointer(&translation->processes, (*process)->key, *process);
	ARRAY_EACH(thread, &run->threads)
		map_set_pointer(&translation->threads,
				thread_key((*thread)->process, (*thread)->number, (*thread)->tid),
				*thread);
}

void translation_deinit(struct translation *translation)
{
	map_deinit(&translation->things);
	map_deinit(&translation->processes);
	map_deinit(&translation->threads);
	map_deinit(&translation->tuples);
	map_deinit(&translation->labels);
	map_deinit(&translation->pointed_objects);
	map_deinit(&translation->obstacles);
	ARRAY_EACH(map, &translation->perf_maps)
		perf_map_close(*map);
	ARRAY_FREE(&translation->perf_maps);
	map_deinit(&translation->perf_maps_by_pid);
}

static void *known(const struct translation *translation, const void *record)
{
	return map_get_pointer(&translation->things, (uintptr_t)record);
}

static void *remember(struct translation *translation, const void *record, const void *thing)
{
	map_set_pointer(&translation->things, (uintptr_t)record, thing);
	return (void *)thing;
}

const struct object *translation_object(struct translation *translation,
					const struct catalog *catalog, uint32_t number)
{
	const struct trace_object *record = catalog_object(catalog, number);

	if (!record || known(translation, record))
		return known(translation, record);

	struct object identity = { .path = record->path,
				   .identity = record->identity,
				   .is_executable = record->record.flags & OBJECT_EXECUTABLE };

	return remember(translation, record, registry_object(translation->registry, identity));
}

struct definition *translation_definition(struct translation *translation,
					  const struct catalog *catalog, uint32_t number)
{
	const struct trace_definition *record = catalog_definition(catalog, number);
	struct definition *definition = known(translation, record);

	if (definition)
		return definition;

	struct definition identity = {
		.symbol = record->name,
		.object = translation_object(translation, catalog, record->object),
		.address = record->address,
		.flags = record->record.flags & DEFINITION_FLAGS_MASK,
		.value_source = record->value_source,
	};

	if (!(identity.flags & DEFINITION_REGION) &&
	    pattern_set_leaves_out(translation->run->patterns, identity.symbol, identity.object))
		identity.flags |= DEFINITION_UNASKED;
	if (identity.value_source)
		identity.value_label = values_label(translation, &identity);
	return remember(translation, record, registry_definition(translation->registry, identity));
}

const struct site *translation_site(struct translation *translation, const struct catalog *catalog,
				    uint32_t number)
{
	const struct trace_site *record = catalog_site(catalog, number);
	const struct site *site = known(translation, record);

	if (site)
		return site;

	const struct trace_site *base =
		record->record.flags & SITE_TAIL ? catalog_site(catalog, record->base_site) : NULL;
	struct site identity = {
		.definition = translation_definition(translation, catalog, record->definition),
		.object = translation_object(translation, catalog, record->object),
		.address = record->address,
	};

	if (base && catalog_definition(catalog, base->definition))
		identity.jumped_from =
			translation_definition(translation, catalog, base->definition);
	return remember(translation, record, registry_site(translation->registry, identity));
}

const struct site *translation_site_inside(struct translation *translation,
					   const struct catalog *catalog, const struct site *site,
					   uint32_t enclosing)
{
	if (!site->jumped_from || !catalog_definition(catalog, enclosing))
		return site;

	struct site identity = {
		.definition = site->definition,
		.object = site->object,
		.address = site->address,
		.jumped_from = translation_definition(translation, catalog, enclosing),
	};

	return identity.jumped_from->function->is_region
		       ? site
		       : registry_site(translation->registry, identity);
}

struct process *translation_process(struct translation *translation, const struct catalog *catalog)
{
	struct process *process = map_get_pointer(&translation->processes, catalog->key);
	const struct trace_process *record = &catalog->process;

	if (process)
		return process;
	process = memory_zeroed(1, sizeof(*process));
	*process = (struct process){
		.run = translation->run,
		.key = catalog->key,
		.index = translation->run->processes.count,
		.pid = record->pid,
		.command = registry_string(translation->registry, catalog->command),
		.start_ticks = record->start_ticks,
		.end_ticks = record->end_ticks,
		.ending = record->ending,
		.exit_status = record->exit_status,
		.is_running = catalog->is_running,
		.record = *record,
		.first_program = process,
	};
	map_set_pointer(&translation->processes, catalog->key, process);
	return *ARRAY_ADD(&translation->run->processes, process);
}

struct thread *translation_thread(struct translation *translation, const struct catalog *catalog,
				  const struct trace_thread *record)
{
	const struct process *process = translation_process(translation, catalog);
	uint64_t key = thread_key(process, record->number, record->record.id);
	struct thread *thread = map_get_pointer(&translation->threads, key);

	if (!thread) {
		thread = *ARRAY_ADD(&translation->run->threads, memory_zeroed(1, sizeof(*thread)));
		*thread = (struct thread){ .process = process,
					   .tid = record->record.id,
					   .number = record->number,
					   .start_ticks = UINT64_MAX,
					   .is_summary = thread_is_summary(record),
					   .merged = record->merged };
		map_set_pointer(&translation->threads, key, thread);
	}
	if (record->start_ticks < thread->start_ticks)
		thread->start_ticks = record->start_ticks;
	if (*record->name && (record->last_ticks >= thread->last_ticks || !*thread->name))
		memcpy(thread->name, record->name, sizeof(thread->name));
	if (record->last_ticks > thread->last_ticks)
		thread->last_ticks = record->last_ticks;
	return thread;
}

void translation_add_findings(struct translation *translation, const struct catalog *catalog)
{
	const struct pattern_set *patterns = translation->run->patterns;

	ARRAY_EACH(each, &catalog->findings) {
		const struct trace_finding *record = *each;
		uint32_t pattern = record->record.id;
		struct finding finding = {
			.pattern = pattern < patterns->list.count ? patterns->typed[pattern] : NULL,
			.symbol = record->text,
			.detail = record->text + strlen(record->text) + 1,
			.object = translation_object(translation, catalog, record->object),
			.status = record->record.flags,
			.distance = record->distance,
		};

		registry_add_finding(translation->registry, finding);
	}
}

double translation_reading(const struct translation *translation, uint8_t site_flags,
			   unsigned reading, double sum, double calls, double nested_probes)
{
	const struct trace_counter *counter = translation->counters[reading];
	unsigned probe = site_flags & SITE_PROBE_MASK;

	if (translation->is_raw || probe == PROBE_SKIPPED)
		return sum;
	return sum - calls * from_q16(counter->inner_count_q16[probe]) -
	       nested_probes * from_q16(counter->outer_count_q16);
}

static void take_counts(const struct translation *translation, uint8_t site_flags,
			const struct fold_call *folded, const struct call *call, double *counts)
{
	const struct run *run = translation->run;
	double elapsed_ns = call->duration / run->unit_per_tick / run->clock.ticks_per_ns.value;

	for (size_t i = 0; i < REGISTRY_MAX_EVENTS; i++)
		counts[i] = NAN;
	for (int i = 0; i < TRACE_MAX_COUNTERS; i++) {
		if (translation->events[i] < 0)
			continue;

		double raw = (double)folded->readings[i];
		double net = translation_reading(translation, site_flags, i, raw, 1,
						 folded->nested_probes);

		counts[translation->events[i]] = fmax(net, 0);
		if (i == translation->cpu_time_reading && isfinite(elapsed_ns))
			counts[translation->off_cpu_event] =
				counts_off_cpu_ns(elapsed_ns, net, raw - net);
	}
}

static void take_times(const struct translation *translation, uint8_t site_flags,
		       const struct fold_call *folded, struct call *call)
{
	const struct run *run = translation->run;
	double ticks = (double)folded->net_ticks - translation_probe_ticks(translation, site_flags);
	double child_ticks =
		(double)folded->child_ticks -
		folded->child_calls * translation_probe_ticks(translation, PROBE_PLAIN);

	call->net = ticks > 0 ? ticks * run->unit_per_tick : 0;
	call->children = child_ticks > 0 ? child_ticks * run->unit_per_tick : 0;
	call->duration =
		translation->is_raw ? (double)folded->raw_ticks * run->unit_per_tick : call->net;
	call->wall_ns = run_time_ns(run, folded->start_ticks + folded->raw_ticks) - call->start_ns;
}

void translation_call(struct translation *translation, const struct catalog *catalog,
		      const struct fold_call *folded, double *counts, struct call *call)
{
	const struct trace_site *site = catalog_site(catalog, folded->site);
	const struct run *run = translation->run;

	*call = (struct call){
		.site = translation_site(translation, catalog, folded->site),
		.start_ticks = folded->start_ticks,
		.start_ns = folded->start_ticks > EVENT_SKIPPED
				    ? run_time_ns(run, folded->start_ticks)
				    : NAN,
		.wall_ns = NAN,
		.duration = NAN,
		.net = NAN,
		.children = NAN,
		.nested_calls = folded->nested_probes,
		.kind = folded->kind,
		.is_glimpsed = folded->rarity == RARITY_GLIMPSED,
		.has_value = folded->has_value,
		.value = (int64_t)folded->value,
		.depth = folded->depth,
	};

	if (call->has_value) {
		uint32_t source = catalog_definition(catalog, site->definition)->value_source;

		/* A signal handler's call may have taken the note that was meant for another. */
		call->has_value = source && !value_is_tuple(source);
		call->values =
			value_is_tuple(source) ? values_of_tuple(translation, folded->tuple) : NULL;
	}
	if (folded->kind == CELL_LEAF || folded->kind == CELL_NET)
		take_times(translation, site->record.flags, folded, call);
	if (folded->readings) {
		take_counts(translation, site->record.flags, folded, call, counts);
		call->counts = counts;
	}
}
