#include "profile/split.h"
#include "shared/format/value_group.h"

/* More exact values than this are harder to read than their groups. */
#define MAX_EXACT_ROWS 24

static struct part site_part(const struct origin *origin)
{
	return (struct part){ .subject = origin->site
						 ? registry_place(origin->registry, origin->site)
						 : NULL };
}

static struct part thread_part(const struct origin *origin)
{
	return (struct part){ .subject = origin->thread };
}

static struct part process_part(const struct origin *origin)
{
	return (struct part){ .subject = origin->process };
}

static struct part library_part(const struct origin *origin)
{
	const struct site *site = origin->site;
	const struct object *caller = NULL;

	if (site)
		caller = site->jumped_from ? site->jumped_from->object : site->object;
	return (struct part){ .subject = caller ? caller->path : NULL };
}

static struct part rank_part(const struct origin *origin)
{
	int32_t rank = origin->process->run->rank;

	return rank < 0 ? (struct part){ 0 } : (struct part){ .number = rank, .kind = PART_NUMBER };
}

static struct part value_part(const struct origin *origin)
{
	if (!origin->value)
		return (struct part){ 0 };
	return (struct part){
		.number = (int64_t)origin->value->subject,
		.kind = origin->value->record.flags == PATH_VALUE ? PART_NUMBER : PART_VALUE_GROUP,
	};
}

/* Once some of a function's values are known only by group, an exact row may be incomplete. */
static void group_values(struct row_table *table, size_t key)
{
	AUTO_MAP struct map crowding = { 0 };
	AUTO_MAP struct map seen = { 0 };
	struct row_table grouped = { 0 };

	ROW_EACH(row, table) {
		const struct part *part = &row->parts.of[key];
		uint64_t weight = part->kind == PART_VALUE_GROUP ? MAX_EXACT_ROWS + 1 : 1;
		uint64_t identity =
			word_hash(word_hash(part->number) + part->kind) + row->function->number;

		if (part->kind && !map_get(&seen, identity)) {
			map_set(&seen, identity, true);
			map_set(&crowding, row->function->number,
				map_get(&crowding, row->function->number) + weight);
		}
	}
	ROW_EACH(row, table) {
		struct parts parts = row->parts;
		struct part *part = &parts.of[key];

		if (part->kind && map_get(&crowding, row->function->number) > MAX_EXACT_ROWS)
			*part = (struct part){ .number = value_group(part->number),
					       .kind = PART_VALUE_GROUP };
		row_merge(row_table_get(&grouped, row->definition, &parts), row);
	}
	row_table_deinit(table);
	*table = grouped;
}

const struct split split_by_site = { .part_of = site_part, .divides_threads = true };
const struct split split_by_thread = { .part_of = thread_part };
const struct split split_by_process = { .part_of = process_part };
const struct split split_by_library = { .part_of = library_part, .divides_threads = true };
const struct split split_by_rank = { .part_of = rank_part };
const struct split split_by_value = { .part_of = value_part,
				      .regroup = group_values,
				      .divides_threads = true };

int split_keys_find(const struct split_keys *keys, const struct split *split)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->of[i] == split)
			return (int)i;
	return -1;
}

bool split_keys_divide_threads(const struct split_keys *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->of[i]->divides_threads)
			return true;
	return false;
}

struct parts split_keys_parts(const struct split_keys *keys, const struct origin *origin)
{
	struct parts parts = { 0 };

	for (size_t i = 0; i < keys->count; i++)
		parts.of[i] = keys->of[i]->part_of(origin);
	return parts;
}
