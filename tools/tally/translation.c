#include "tally/translation.h"
#include "profile/counts.h"
#include "shared/cpu/counter_event.h"
#include <math.h>

static void bind_events(struct binding *binding)
{
	const struct trace *trace = binding->trace;

	for (size_t i = 0; i < TRACE_MAX_COUNTERS; i++)
		binding->events[i] = -1;
	binding->cycles_reading = binding->cpu_time_reading = binding->off_cpu_event = -1;
	for (uint32_t i = 0; i < trace->header.counter_count; i++) {
		const struct trace_counter *counter = &trace->counters[i];

		/* The last reading is no event's. */
		if (counter->error || counter->reading + 1ULL >= trace->header.reading_count)
			continue;
		binding->events[counter->reading] =
			counts_add_event(binding->directory, counter->name);
		binding->counters[counter->reading] = counter;
		if (!strcmp(counter->name, COUNTER_CYCLES))
			binding->cycles_reading = (int)counter->reading;
		if (!strcmp(counter->name, COUNTER_TASK_CLOCK) &&
		    (binding->off_cpu_event = directory_event(binding->directory, EVENT_OFF_CPU)) >=
			    0)
			binding->cpu_time_reading = (int)counter->reading;
	}
}

void binding_init(struct binding *binding, struct directory *directory, struct trace *trace,
		  struct run *run, bool is_raw)
{
	*binding = (struct binding){
		.directory = directory, .trace = trace, .run = run, .is_raw = is_raw
	};
	bind_events(binding);
	ARRAY_EACH(process, &run->processes)
		map_set_pointer(&binding->processes, (*process)->offset, *process);
	ARRAY_EACH(thread, &run->threads)
		map_set_pointer(&binding->threads,
				map_pair((*thread)->process->index, (*thread)->tid), *thread);
}

void binding_deinit(struct binding *binding)
{
	map_deinit(&binding->things);
	map_deinit(&binding->processes);
	map_deinit(&binding->threads);
}

static void *known(const struct binding *binding, const void *record)
{
	return map_get_pointer(&binding->things, (uintptr_t)record);
}

static void *remember(struct binding *binding, const void *record, const void *thing)
{
	map_set_pointer(&binding->things, (uintptr_t)record, thing);
	return (void *)thing;
}

static const struct object *bind_object(struct binding *binding, const struct catalog *catalog,
					uint32_t number)
{
	const struct trace_object *record = catalog_object(catalog, number);

	if (!record || known(binding, record))
		return known(binding, record);

	struct object identity = { .path = record->path, .identity = record->identity };

	return remember(binding, record, directory_object(binding->directory, identity));
}

struct definition *binding_definition(struct binding *binding, const struct catalog *catalog,
				      uint32_t number)
{
	const struct trace_definition *record = catalog_definition(catalog, number);
	struct definition *definition = known(binding, record);

	if (definition)
		return definition;

	struct definition identity = {
		.symbol = record->name,
		.object = bind_object(binding, catalog, record->object),
		.address = record->address,
		.flags = record->record.flags,
		.value_source = record->value_source,
	};

	return remember(binding, record, directory_definition(binding->directory, identity));
}

const struct site *binding_site(struct binding *binding, const struct catalog *catalog,
				uint32_t number)
{
	const struct trace_site *record = catalog_site(catalog, number);
	const struct site *site = known(binding, record);

	if (site)
		return site;

	const struct trace_site *base =
		record->record.flags & SITE_TAIL ? catalog_site(catalog, record->base_site) : NULL;
	struct site identity = {
		.callee = binding_definition(binding, catalog, record->definition),
		.object = bind_object(binding, catalog, record->object),
		.address = record->address,
	};

	if (base && catalog_definition(catalog, base->definition))
		identity.jumped_from = binding_definition(binding, catalog, base->definition);
	return remember(binding, record, directory_site(binding->directory, identity));
}

struct process *binding_process(struct binding *binding, const struct catalog *catalog)
{
	struct process *process = map_get_pointer(&binding->processes, catalog->offset);
	const struct trace_process *record = &catalog->process;

	if (process)
		return process;
	process = memory_zeroed(1, sizeof(*process));
	*process = (struct process){
		.run = binding->run,
		.offset = catalog->offset,
		.index = binding->run->processes.count,
		.pid = record->pid,
		.parent_pid = record->parent_pid,
		.command = directory_string(binding->directory, catalog->command),
		.start_ticks = record->start_ticks,
		.end_ticks = record->end_ticks,
		.ending = record->ending,
		.exit_status = record->exit_status,
		.is_running = catalog->is_running,
	};
	map_set_pointer(&binding->processes, catalog->offset, process);
	return *ARRAY_ADD(&binding->run->processes, process);
}

struct thread *binding_thread(struct binding *binding, const struct catalog *catalog,
			      const struct trace_thread *record)
{
	const struct process *process = binding_process(binding, catalog);
	uint64_t key = map_pair(process->index, record->record.id);
	struct thread *thread = map_get_pointer(&binding->threads, key);

	if (!thread) {
		thread = *ARRAY_ADD(&binding->run->threads, memory_zeroed(1, sizeof(*thread)));
		*thread = (struct thread){ .process = process,
					   .tid = record->record.id,
					   .start_ticks = UINT64_MAX };
		map_set_pointer(&binding->threads, key, thread);
	}
	if (record->start_ticks < thread->start_ticks)
		thread->start_ticks = record->start_ticks;
	if (*record->name && (record->last_ticks >= thread->last_ticks || !*thread->name))
		memcpy(thread->name, record->name, sizeof(thread->name));
	if (record->last_ticks > thread->last_ticks)
		thread->last_ticks = record->last_ticks;
	return thread;
}

void binding_add_notes(struct binding *binding, const struct catalog *catalog)
{
	const struct pattern_set *patterns = binding->run->patterns;

	ARRAY_EACH(each, &catalog->notes) {
		const struct trace_finding *record = *each;
		uint32_t pattern = record->record.id;
		struct symbol_note note = {
			.pattern = pattern < patterns->list.count ? patterns->typed[pattern] : NULL,
			.symbol = record->text,
			.detail = record->text + strlen(record->text) + 1,
			.object = bind_object(binding, catalog, record->object),
			.status = record->record.flags,
			.distance = record->distance,
		};

		directory_add_note(binding->directory, note);
	}
}

struct call binding_call(const struct binding *binding, const struct trace_site *site,
			 const struct fold_call *folded)
{
	const struct run *run = binding->run;
	struct call call = {
		.start_ns = folded->start_ticks > EVENT_SKIPPED
				    ? run_time_ns(run, folded->start_ticks)
				    : NAN,
		.wall_ns = NAN,
		.duration = NAN,
		.kind = folded->kind,
		.has_value = folded->has_value,
		.value = (int64_t)folded->value,
		.depth = folded->depth,
	};

	if (folded->kind != CELL_LEAF && folded->kind != CELL_NET)
		return call;

	double ticks = (double)(binding->is_raw ? folded->raw_ticks : folded->net_ticks) -
		       binding_probe_ticks(binding, site->record.flags);

	call.duration = ticks > 0 ? ticks * run->unit_per_tick : 0;
	call.wall_ns = run_time_ns(run, folded->start_ticks + folded->raw_ticks) - call.start_ns;
	return call;
}

double binding_reading(const struct binding *binding, uint8_t site_flags, unsigned reading,
		       double sum, double calls, double nested_probes)
{
	const struct trace_counter *counter = binding->counters[reading];
	unsigned probe = site_flags & SITE_PROBE_MASK;

	if (binding->is_raw || probe == PROBE_SKIPPED)
		return sum;
	return sum - calls * from_q16(counter->inner_count_q16[probe]) -
	       nested_probes * from_q16(counter->outer_count_q16);
}
