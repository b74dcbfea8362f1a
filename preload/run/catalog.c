#include "run/catalog.h"
#include "run/process.h"
#include "run/run.h"
#include <string.h>

/* Template instances can have names of any length; a record cannot. */
#define MAX_NAME_BYTES (64 << 10)

/* Each is raised only once its record is published, so that a fork may come at any point. */
static struct {
	uint32_t objects;
	uint32_t definitions;
	uint32_t sites;
	uint32_t stacks;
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

void catalog_set_inheritance(struct trace_process *record)
{
	record->inherited_objects = counts.objects;
	record->inherited_definitions = counts.definitions;
	record->inherited_sites = counts.sites;
	record->inherited_stacks = counts.stacks;
}

bool catalog_has_grown_since(const struct trace_process *record)
{
	const struct trace_process before = *record;
	struct trace_process now = before;

	catalog_set_inheritance(&now);
	return memcmp(&now, &before, sizeof(now)) != 0;
}

uint32_t catalog_site_count(void)
{
	return counts.sites;
}

void catalog_inherit_sites(uint32_t count)
{
	counts.sites = count;
}

uint32_t catalog_object(struct object *object)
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

uint32_t catalog_definition(struct definition *definition)
{
	if (definition->record)
		return definition->record->record.id;

	uint32_t object = catalog_object(definition->definer);
	size_t bytes = name_bytes(definition->name);
	struct trace_definition *entry = reserve(RECORD_DEFINITION, sizeof(*entry) + bytes + 1);

	if (!entry)
		return 0;
	entry->record.flags = definition->flags;
	entry->object = object;
	entry->value_source = definition->value_source;
	if (object && object_holds_code(definition->definer, definition->address))
		entry->address = definition->address - definition->definer->load_bias;
	memcpy(entry->name, definition->name, bytes);
	publish_numbered(&entry->record, &counts.definitions);
	/* Pairs with definition_count_unlogged(), which takes no lock. */
	__atomic_store_n(&definition->record, entry, __ATOMIC_RELEASE);
	return entry->record.id;
}

struct trace_site *catalog_add_site(uint32_t site, struct definition *definition,
				    struct object *caller, uintptr_t return_address, uint8_t flags,
				    uint32_t base_site)
{
	uint32_t number = catalog_definition(definition);
	uint32_t object = catalog_object(caller);
	struct trace_site *entry = number ? reserve(RECORD_SITE, sizeof(*entry)) : NULL;

	if (!entry)
		return NULL;
	entry->record.flags = flags;
	entry->definition = number;
	entry->object = object;
	entry->address = return_address - (object ? caller->load_bias : 0);
	entry->base_site = base_site;
	entry->record.id = site;
	if (site > counts.sites)
		publish_numbered(&entry->record, &counts.sites);
	else
		publish(&entry->record);
	return entry;
}

static uint32_t own_stack_count(const struct process *process)
{
	return counts.stacks - process->record->inherited_stacks;
}

bool catalog_has_room_for_stacks(enum stack_claim claim)
{
	const struct process *process = process_current();

	return process && stack_budget_allows(run.header, process->record->inherited_stacks,
					      own_stack_count(process), claim);
}

uint32_t catalog_add_stack(uint32_t callers, struct object *object, uintptr_t return_address,
			   uint8_t flags)
{
	uint32_t number = catalog_object(object);
	struct trace_stack *entry =
		number || !object ? reserve(RECORD_STACK, sizeof(*entry)) : NULL;

	if (!entry)
		return 0;
	entry->record.flags = flags;
	entry->callers = callers;
	entry->object = number;
	entry->address = return_address - (object ? object->load_bias : 0);
	stack_budget_draw(run.header, own_stack_count(process_current()));
	return publish_numbered(&entry->record, &counts.stacks);
}

void catalog_add_finding(uint32_t pattern, enum trace_finding_status status, struct object *definer,
			 const char *name, const char *detail, uint32_t distance)
{
	uint32_t object = catalog_object(definer);
	size_t bytes = name_bytes(name);
	struct trace_finding *finding =
		reserve(RECORD_FINDING, sizeof(*finding) + bytes + 1 + strlen(detail) + 1);

	if (!finding) {
		run_count_loss(LOSS_FINDINGS, 1);
		return;
	}
	finding->record.flags = status;
	finding->record.id = pattern;
	finding->object = object;
	finding->distance = distance;
	memcpy(finding->text, name, bytes);
	memcpy(finding->text + bytes + 1, detail, strlen(detail) + 1);
	publish(&finding->record);
}
