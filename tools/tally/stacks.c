#include "tally/stacks.h"
#include "symbols/perf_map.h"
#include <limits.h>

static bool ran_on_this_host(const struct run *run)
{
	char host[HOST_NAME_MAX + 1] = "";

	return !gethostname(host, sizeof(host) - 1) && !strcmp(host, run->host);
}

static const char *generated_name(struct translation *translation, const struct catalog *catalog,
				  uint64_t address)
{
	const struct trace_process *process = &catalog->process;
	const struct run *run = translation->run;

	if (!process->pid || !ran_on_this_host(run))
		return LABEL_GENERATED;

	struct perf_map *map = map_get_pointer(&translation->perf_maps_by_pid, process->pid);

	if (!map) {
		/* In an attached run, a process may have written its map long before. */
		map = perf_map_open(process->pid, translation->trace->header.keeper_pid
							  ? 0
							  : run->start_realtime_ns);
		map_set_pointer(&translation->perf_maps_by_pid, process->pid, map);
		ARRAY_ADD(&translation->perf_maps, map);
	}
	return perf_map_find(map, address - 1) ?: LABEL_GENERATED;
}

static const struct stack *with_label(struct translation *translation, const struct stack *outer,
				      const char *label)
{
	return registry_stack(translation->registry, outer,
			      (struct stack_address){ .label = label });
}

static const struct stack *with_address(struct translation *translation,
					const struct catalog *catalog, const struct stack *outer,
					const struct object *object, uint64_t address)
{
	if (!object)
		return with_label(translation, outer,
				  generated_name(translation, catalog, address));
	return registry_stack(translation->registry, outer,
			      (struct stack_address){ .object = object, .address = address });
}

static const struct stack *with_record(struct translation *translation,
				       const struct catalog *catalog, const struct stack *outer,
				       const struct trace_stack *record)
{
	if (record->record.flags & STACK_ROOT)
		return record->record.flags & STACK_CUT ? with_label(translation, NULL, LABEL_CUT)
							: NULL;
	if (record->record.flags & STACK_SIGNAL)
		return with_label(translation, outer, LABEL_SIGNAL);
	return with_address(translation, catalog, outer,
			    translation_object(translation, catalog, record->object),
			    record->address);
}

static const struct stack *translate(struct translation *translation, const struct catalog *catalog,
				     const struct trace_stack *record)
{
	AUTO_ARRAY ARRAY(const struct trace_stack *) pending = { 0 };
	const struct stack *stack = NULL;

	while (record && !(stack = map_get_pointer(&translation->things, (uintptr_t)record))) {
		ARRAY_ADD(&pending, record);
		if (record->record.flags & STACK_ROOT)
			break;
		record = catalog_stack(catalog, record->callers);
	}
	if (!record)
		stack = with_label(translation, NULL, LABEL_CUT);
	while (pending.count) {
		record = pending.items[--pending.count];
		if ((stack = with_record(translation, catalog, stack, record)))
			map_set_pointer(&translation->things, (uintptr_t)record, stack);
	}
	return stack;
}

const struct stack *stack_of_call(struct translation *translation, const struct catalog *catalog,
				  const struct trace_site *record, const struct site *site,
				  uint64_t number)
{
	if (!number && !(record->record.flags & SITE_HAS_STACKS))
		return NULL;

	const struct stack *stack =
		with_address(translation, catalog,
			     translate(translation, catalog, catalog_stack(catalog, number)),
			     site->object, site->address);

	/* A function that jumped has left no frame. */
	return site->jumped_from ? with_label(translation, stack, site->jumped_from->function->name)
				 : stack;
}
