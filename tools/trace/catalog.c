#include "trace/catalog.h"
#include "trace/header.h"

/* Enough to recognise a command, and little enough to keep for each of a million processes. */
#define MAX_COMMAND_BYTES 4096

bool process_read(const struct trace_file *file, const struct trace_header *header, uint64_t offset,
		  struct trace_process *process)
{
	size_t bytes = header->version < 3 ? TRACE_VERSION_2_PROCESS_BYTES : sizeof(*process);

	*process = (struct trace_process){ 0 };

	bool is_whole = trace_file_read(file, offset, process, bytes);

	END_STRING(process->title);
	return is_whole;
}

struct catalog *catalog_create(uint64_t reference, const struct trace_process *process)
{
	struct catalog *catalog = memory_zeroed(1, sizeof(*catalog));

	catalog->key = reference;
	catalog->process = *process;
	return catalog;
}

static char *read_command(struct trace_file *file, struct trace_text text)
{
	size_t bytes;

	if (text.bytes > MAX_COMMAND_BYTES)
		text.bytes = MAX_COMMAND_BYTES;

	char *command = trace_file_read_text(file, text, &bytes);

	for (size_t i = 0; i + 1 < bytes; i++)
		if (!command[i])
			command[i] = ' ';
	return command;
}

/* Passes over ancestors that added nothing, so that a long line of forks costs nothing. */
static void inherit(struct catalog_list *list, const struct catalog_list *parent, uint32_t count)
{
	while (parent && parent->inherited >= count)
		parent = parent->ancestor;
	list->inherited = count;
	list->ancestor = parent;
}

static bool append(struct catalog_list *list, struct trace_record *record)
{
	if (record->id != list->inherited + list->own.count + 1)
		return false;
	ARRAY_ADD(&list->own, record);
	return true;
}

static bool revive(struct catalog *catalog, struct trace_record *site)
{
	if (!site->id || catalog_find(&catalog->sites, site->id) ||
	    map_get(&catalog->revived_by_number, site->id))
		return false;
	ARRAY_ADD(&catalog->revived_sites, site);
	map_set_pointer(&catalog->revived_by_number, site->id, site);
	return true;
}

static bool add_record(struct catalog *catalog, struct trace_record *record)
{
	switch (record->kind) {
	case RECORD_OBJECT:
		return append(&catalog->objects, record);
	case RECORD_DEFINITION:
		return append(&catalog->definitions, record);
	case RECORD_SITE:
		return record->id < TRACE_MAX_SITES &&
		       (record->id > catalog->sites.inherited ? append(&catalog->sites, record)
							      : revive(catalog, record));
	case RECORD_STACK:
		return ((const struct trace_stack *)record)->callers < record->id &&
		       append(&catalog->stacks, record);
	case RECORD_FINDING:
		if (record->flags >= FINDING_STATUS_COUNT)
			return false;
		ARRAY_ADD(&catalog->findings, (const struct trace_finding *)record);
		return true;
	case RECORD_UNRECORDED:
		ARRAY_ADD(&catalog->unrecorded, (const struct trace_unrecorded *)record);
		return true;
	case RECORD_LAUNCH:
		ARRAY_ADD(&catalog->launches, (const struct trace_launch *)record);
		return true;
	default:
		return true;
	}
}

void catalog_read(struct catalog *catalog, struct trace_file *file, const struct catalog *parent)
{
	const struct trace_process *process = &catalog->process;

	catalog->command = read_command(file, process->command);
	inherit(&catalog->objects, parent ? &parent->objects : NULL, process->inherited_objects);
	inherit(&catalog->definitions, parent ? &parent->definitions : NULL,
		process->inherited_definitions);
	inherit(&catalog->sites, parent ? &parent->sites : NULL, process->inherited_sites);
	if (parent)
		catalog->reviving_ancestor =
			parent->revived_sites.count ? parent : parent->reviving_ancestor;
	inherit(&catalog->stacks, parent ? &parent->stacks : NULL, process->inherited_stacks);
	chain_read(file, process->catalog, &catalog->blocks);

	struct record_walk walk =
		record_walk_over(file, catalog->blocks.items, catalog->blocks.count);

	for (struct trace_record *record; (record = record_next(&walk));)
		if (!add_record(catalog, record))
			trace_file_damaged(file, "catalog", walk.offset);
}

void catalog_destroy(struct catalog *catalog)
{
	free(catalog->command);
	ARRAY_FREE(&catalog->objects.own);
	ARRAY_FREE(&catalog->definitions.own);
	ARRAY_FREE(&catalog->sites.own);
	ARRAY_FREE(&catalog->revived_sites);
	map_deinit(&catalog->revived_by_number);
	ARRAY_FREE(&catalog->stacks.own);
	ARRAY_FREE(&catalog->findings);
	ARRAY_FREE(&catalog->launches);
	ARRAY_FREE(&catalog->unrecorded);
	extents_free(&catalog->blocks);
	free(catalog);
}

struct trace_record *catalog_find(const struct catalog_list *list, uint64_t number)
{
	while (list && number <= list->inherited)
		list = list->ancestor;
	if (!list || number - list->inherited > list->own.count)
		return NULL;
	return list->own.items[number - list->inherited - 1];
}

struct trace_site *catalog_site(const struct catalog *catalog, uint64_t number)
{
	struct trace_record *site = catalog_find(&catalog->sites, number);

	for (; !site && number && catalog; catalog = catalog->reviving_ancestor)
		site = map_get_pointer(&catalog->revived_by_number, number);
	return (struct trace_site *)site;
}
