#include "merge/catalog_index.h"
#include "base/scratch.h"
#include "shared/format/value_type.h"
#include "space/pool.h"

/* The kinds from RECORD_OBJECT to RECORD_SITE are numbered, and then stacks. */
#define NUMBERED_KINDS (RECORD_SITE - RECORD_OBJECT + 2)

struct level {
	uint64_t process;
	struct stream_walk walk;
	struct list {
		uint32_t inherited;
		struct scratch_array entries;
	} lists[NUMBERED_KINDS];
	struct scratch_array revived; /* by number, sites that have one from an earlier attach */
};

static struct level *level_at(const struct catalog_index *index, size_t depth)
{
	return (struct level *)index->levels.items + depth;
}

static struct list *list_of(const struct catalog_index *index, size_t depth, unsigned kind)
{
	return &level_at(index, depth)
			->lists[kind == RECORD_STACK ? NUMBERED_KINDS - 1 : kind - RECORD_OBJECT];
}

static void level_deinit(struct level *level)
{
	for (unsigned i = 0; i < NUMBERED_KINDS; i++)
		scratch_array_deinit(&level->lists[i].entries, &scratch);
	scratch_array_deinit(&level->revived, &scratch);
}

static bool set_depth(struct catalog_index *index, size_t depth)
{
	while (index->levels.count > depth)
		level_deinit(level_at(index, --index->levels.count));
	while (index->levels.count < depth) {
		struct level *level = scratch_array_add(&index->levels, &scratch, sizeof(*level));

		if (!level)
			return false;
		*level = (struct level){ 0 };
	}
	return true;
}

void catalog_index_aim(struct catalog_index *index, uint64_t process)
{
	size_t depth = 0;

	for (uint64_t each = process; each; each = process_at(each)->forked_from)
		depth++;
	index->unread_level = 0;
	index->has_failed = !set_depth(index, depth);
	while (!index->has_failed && depth-- && level_at(index, depth)->process != process) {
		const struct trace_process *record = process_at(process);

		level_deinit(level_at(index, depth));
		*level_at(index, depth) = (struct level){
			.process = process,
			.walk.first_block = &record->catalog,
			.lists = { { .inherited = record->inherited_objects },
				   { .inherited = record->inherited_definitions },
				   { .inherited = record->inherited_sites },
				   { .inherited = record->inherited_stacks } },
		};
		process = record->forked_from;
	}
}

void catalog_index_deinit(struct catalog_index *index)
{
	set_depth(index, 0);
	scratch_array_deinit(&index->levels, &scratch);
}

static struct catalog_entry *place_revived(struct scratch_array *revived, uint32_t number)
{
	while (revived->count <= number) {
		struct catalog_entry *gap = scratch_array_add(revived, &scratch, sizeof(*gap));

		if (!gap)
			return NULL;
		*gap = (struct catalog_entry){ 0 };
	}
	return (struct catalog_entry *)revived->items + number;
}

static struct catalog_entry *find_revived(const struct catalog_index *index, uint32_t number)
{
	for (size_t depth = index->levels.count; depth--;) {
		const struct scratch_array *revived = &level_at(index, depth)->revived;
		struct catalog_entry *entries = revived->items;

		if (number < revived->count && entries[number].record)
			return &entries[number];
	}
	return NULL;
}

static bool add_entry(struct catalog_index *index, struct trace_record *record)
{
	struct list *list = list_of(index, index->unread_level, record->kind);
	struct catalog_entry *entry =
		record->kind == RECORD_SITE && record->id <= list->inherited
			? place_revived(&level_at(index, index->unread_level)->revived, record->id)
			: scratch_array_add(&list->entries, &scratch, sizeof(*entry));

	if (entry)
		*entry = (struct catalog_entry){ .record = record };
	index->has_migrants |= record->kind == RECORD_SITE && record->flags & SITE_MIGRATES;
	return entry;
}

struct trace_record *catalog_index_read(struct catalog_index *index)
{
	while (!index->has_failed) {
		struct stream_walk *walk = &level_at(index, index->unread_level)->walk;
		struct trace_record *record = stream_walk_next(walk);

		index->offset = walk->offset;
		index->has_failed =
			walk->has_failed ||
			(record && record_is_numbered(record->kind) && !add_entry(index, record));
		if (!index->has_failed &&
		    (record || index->unread_level + 1 == index->levels.count))
			return record;
		index->unread_level++;
	}
	return NULL;
}

struct catalog_entry *catalog_index_find(const struct catalog_index *index,
					 enum trace_record_kind kind, uint32_t number)
{
	for (size_t depth = index->levels.count; depth--;) {
		const struct list *list = list_of(index, depth, kind);

		if (number > list->inherited)
			return number - list->inherited <= list->entries.count
				       ? (struct catalog_entry *)list->entries.items +
						 (number - list->inherited - 1)
				       : NULL;
	}
	return kind == RECORD_SITE ? find_revived(index, number) : NULL;
}

uint32_t catalog_index_count(const struct catalog_index *index, enum trace_record_kind kind)
{
	return list_of(index, index->levels.count - 1, kind)->entries.count;
}

struct fold_site catalog_index_describe(const struct catalog_index *index, uint32_t number)
{
	const struct catalog_entry *entry = catalog_index_find(index, RECORD_SITE, number);
	const struct trace_site *site = entry ? (const struct trace_site *)entry->record : NULL;

	if (!site || !(entry = catalog_index_find(index, RECORD_DEFINITION, site->definition)))
		return (struct fold_site){ 0 };

	const uint32_t source = ((const struct trace_definition *)entry->record)->value_source;

	return (struct fold_site){
		.definition = site->definition,
		.base_site = site->base_site,
		.flags = site->record.flags,
		.definition_flags = entry->record->flags,
		.has_tuples = value_is_tuple(source),
		.has_no_entry_value = value_is_never_at_entry(source),
	};
}
