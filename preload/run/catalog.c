#include "run/catalog.h"
#include "run/process.h"
#include "run/run.h"
#include <string.h>

/* Template instances can have names of any length; a record cannot. */
#define MAX_NAME_BYTES (64 << 10)

/* Each is raised only once its record is published, so that a fork may come at any point. */
static struct {
	uint32_t objects;
	uint32_t functions;
	uint32_t sites;
} counts;

static void *reserve(enum trace_record_kind kind, size_t bytes)
{
	struct process *process = process_current();

	return process ? stream_reserve(&process->catalog, kind, bytes) : NULL;
}

static void publish(struct trace_record *record)
{
	stream_publish(&process_current()->catalog, record);
}

static uint32_t publish_numbered(struct trace_record *record, uint32_t *count)
{
	record->id = *count + 1;
	publish(record);
	return ++*count;
}

static size_t name_bytes(const char *name)
{
	size_t bytes = strlen(name);

	return bytes < MAX_NAME_BYTES ? bytes : MAX_NAME_BYTES;
}

void catalog_note_inheritance(struct trace_process *record)
{
	record->inherited_objects = counts.objects;
	record->inherited_definitions = counts.functions;
	record->inherited_sites = counts.sites;
}

uint32_t catalog_site_count(void)
{
	return counts.sites;
}

static uint32_t catalog_object(struct object *object)
{
	if (!object || object->number)
		return object ? object->number : 0;

	size_t path_bytes = name_bytes(object->path);
	struct trace_object *entry = reserve(RECORD_OBJECT, sizeof(*entry) + path_bytes + 1);

	if (!entry)
		return 0;
	entry->record.flags = object->is_executable ? OBJECT_EXECUTABLE : 0;
	entry->load_bias = object->load_bias;
	entry->identity = object->identity;
	memcpy(entry->path, object->path, path_bytes);
	return object->number = publish_numbered(&entry->record, &counts.objects);
}

uint32_t catalog_definition(struct callee *callee)
{
	if (callee->record)
		return callee->record->record.id;

	uint32_t object = catalog_object(callee->definer);
	size_t bytes = name_bytes(callee->name);
	struct trace_definition *entry = reserve(RECORD_DEFINITION, sizeof(*entry) + bytes + 1);

	if (!entry)
		return 0;
	entry->record.flags = callee->flags;
	entry->object = object;
	entry->value_source = callee->value_source;
	if (object && object_holds_code(callee->definer, callee->address))
		entry->address = callee->address - callee->definer->load_bias;
	memcpy(entry->name, callee->name, bytes);
	publish_numbered(&entry->record, &counts.functions);
	/* Pairs with callee_count_unlogged(), which takes no lock. */
	__atomic_store_n(&callee->record, entry, __ATOMIC_RELEASE);
	return entry->record.id;
}

struct trace_site *catalog_add_site(struct callee *callee, struct object *caller,
				    uintptr_t return_address, uint8_t flags, uint32_t base_site)
{
	uint32_t function = catalog_definition(callee);
	uint32_t object = catalog_object(caller);
	struct trace_site *entry = function ? reserve(RECORD_SITE, sizeof(*entry)) : NULL;

	if (!entry)
		return NULL;
	entry->record.flags = flags;
	entry->definition = function;
	entry->object = object;
	entry->address = return_address - (object ? caller->load_bias : 0);
	entry->base_site = base_site;
	publish_numbered(&entry->record, &counts.sites);
	return entry;
}

void catalog_add_symbol(uint32_t pattern, enum trace_finding_status status, struct object *definer,
			const char *name, const char *detail, uint32_t distance)
{
	uint32_t object = catalog_object(definer);
	size_t bytes = name_bytes(name);
	struct trace_finding *note =
		reserve(RECORD_FINDING, sizeof(*note) + bytes + 1 + strlen(detail) + 1);

	if (!note) {
		run_count_loss(LOSS_FINDINGS, 1);
		return;
	}
	note->record.flags = status;
	note->record.id = pattern;
	note->object = object;
	note->distance = distance;
	memcpy(note->text, name, bytes);
	memcpy(note->text + bytes + 1, detail, strlen(detail) + 1);
	publish(&note->record);
}
