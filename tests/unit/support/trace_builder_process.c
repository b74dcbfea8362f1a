/* A built trace's processes and their catalogs. */
#include "support/trace_builder.h"

#define FIRST_SITE_ADDRESS 0x1000

struct built_process *built_process_add(struct built_trace *trace, uint32_t pid,
					const struct built_process *parent)
{
	struct built_process *process =
		*ARRAY_ADD(&trace->parts, memory_zeroed(1, sizeof(*process)));
	uint64_t offset = trace->store.allocate(&trace->store, sizeof(struct trace_process));
	struct trace_process *record = store_at(&trace->store, offset);

	process->trace = trace;
	process->record = record;
	process->catalog = (struct stream){ &trace->store, &record->catalog, &process->last_block };
	*record = (struct trace_process){
		.previous = trace->header->last_process,
		.pid = pid,
		.start_ticks = BUILT_START_TICKS,
		.ending = ENDING_EXIT,
		.command = built_text(trace, "app"),
	};
	if (parent) {
		record->forked_from = (char *)parent->record - trace->store.base;
		record->inherited_objects = process->object_count = parent->object_count;
		record->inherited_definitions = process->function_count = parent->function_count;
		record->inherited_sites = process->site_count = parent->site_count;
		memcpy(process->sites, parent->sites,
		       (parent->site_count + 1) * sizeof(*parent->sites));
	}
	trace->header->last_process = offset;
	if (!trace->header->first_process)
		trace->header->first_process = offset;
	return process;
}

static void *add_record(struct built_process *process, enum trace_record_kind kind, uint32_t id,
			size_t fixed_bytes, const char *text, const char *more_text)
{
	size_t text_bytes = strlen(text) + 1;
	size_t more_bytes = strlen(more_text) + 1;
	struct trace_record *record =
		stream_reserve(&process->catalog, kind, fixed_bytes + text_bytes + more_bytes);

	record->id = id;
	memcpy((char *)record + fixed_bytes, text, text_bytes);
	memcpy((char *)record + fixed_bytes + text_bytes, more_text, more_bytes);
	stream_publish(&process->catalog, record);
	return record;
}

struct trace_object *built_object(struct built_process *process, const char *path)
{
	return add_record(process, RECORD_OBJECT, ++process->object_count,
			  sizeof(struct trace_object), path, "");
}

struct trace_definition *built_function(struct built_process *process, const char *name)
{
	return add_record(process, RECORD_DEFINITION, ++process->function_count,
			  sizeof(struct trace_definition), name, "");
}

struct trace_site *built_site(struct built_process *process, uint32_t function, uint64_t address,
			      uint8_t flags)
{
	struct trace_site *site =
		add_record(process, RECORD_SITE, ++process->site_count, sizeof(*site), "", "");

	site->record.flags = flags;
	site->definition = function;
	site->address = address;
	process->sites[site->record.id] =
		(struct fold_site){ .definition = function, .flags = flags };
	return site;
}

void built_note(struct built_process *process, uint32_t pattern, enum trace_finding_status status,
		const char *name, const char *detail)
{
	struct trace_finding *note =
		add_record(process, RECORD_FINDING, pattern, sizeof(*note), name, detail);

	note->record.flags = status;
	note->object = process->object_count;
}

uint32_t built_callee(struct built_process *process, const char *name)
{
	uint32_t function = built_function(process, name)->record.id;

	return built_site(process, function, FIRST_SITE_ADDRESS + process->site_count, 0)
		->record.id;
}
