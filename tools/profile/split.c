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

static struct part stack_part(const struct origin *origin)
{
	const struct caller *callers = stack_callers(origin->registry, origin->stack);

	if (origin->stack_depth)
		callers = callers_shortened(origin->registry, callers, origin->stack_depth);
	return (struct part){ .subject = callers };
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

static struct part part_of_values(const struct value *values)
{
	if (!values || values->next || (values->kind != FIELD_SIZE && values->kind != VALUE_RANGE))
		return (struct part){ .subject = values };
	return (struct part){ values, (int64_t)values->word, PART_NUMBER };
}

static struct part value_part(const struct origin *origin)
{
	return part_of_values(origin->values);
}

/* Once some of a function's sizes are known only by range, an exact row may be incomplete. */
static void group_values(struct registry *registry, struct row_table *table, size_t key)
{
	AUTO_MAP struct map crowding = { 0 };
	AUTO_MAP struct map seen = { 0 };
	struct row_table grouped = { 0 };

	ROW_EACH(row, table) {
		const struct value *value = row->parts.of[key].subject;
		uint64_t identity = word_hash((uintptr_t)value) + row->function->number;

		if (!row->parts.of[key].kind || map_get(&seen, identity))
			continue;
		map_set(&seen, identity, true);
		map_set(&crowding, row->function->number,
			map_get(&crowding, row->function->number) +
				(value->kind == VALUE_RANGE ? MAX_EXACT_ROWS + 1 : 1));
	}
	ROW_EACH(row, table) {
		struct parts parts = row->parts;
		struct part *part = &parts.of[key];

		if (part->kind && map_get(&crowding, row->function->number) > MAX_EXACT_ROWS) {
			struct value range = *(const struct value *)part->subject;

			range.kind = VALUE_RANGE;
			range.word = value_group(part->number);
			*part = part_of_values(registry_value(registry, range));
		}
		row_merge(row_table_get(&grouped, row->definition, &parts), row);
	}
	row_table_deinit(table);
	*table = grouped;
}

const struct split split_by_site = { .part_of = site_part, .divides_threads = true };
const struct split split_by_thread = { .part_of = thread_part };
const struct split split_by_process = { .part_of = process_part };
const struct split split_by_library = { .part_of = library_part, .divides_threads = true };
const struct split split_by_stack = { .part_of = stack_part, .divides_threads = true };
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
