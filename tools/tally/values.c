#include "tally/values.h"
#include "base/words.h"
#include "shared/format/tuple.h"
#include "shared/format/value_type.h"
#include "shared/select/value_plan.h"
#include <ctype.h>

/* ARG1 and arg1 are one label. A parameter's name is as it is. */
static const char *label_of(struct registry *registry, const struct value_item *item,
			    bool with_type)
{
	const char *end = with_type ? item->text.end : item->label.end;
	bool is_name = item->label.end < item->text.end && *item->label.end == '=';
	AUTO_FREE char *label = memory_copy_prefix(item->label.at, end - item->label.at);

	for (char *at = label; *at && !is_name; at++)
		*at = (char)tolower((unsigned char)*at);
	return registry_string(registry, label);
}

/* Returns false if the run's list has no sound item there. */
static bool item_at(const struct translation *translation, uint16_t place, struct value_item *item)
{
	struct span rest = span_of(translation->run->args);

	for (uint16_t i = 0; value_spec_take(&rest, item); i++)
		if (i == place)
			return !item->fault;
	return false;
}

static const char *label_at(struct translation *translation, uint16_t place, bool with_type)
{
	const uint64_t key = 1 + 2 * (uint64_t)place + with_type;
	const char *label = map_get_pointer(&translation->labels, key);
	struct value_item item;

	if (label)
		return label;
	label = item_at(translation, place, &item)
			? label_of(translation->registry, &item, with_type)
			: registry_string(translation->registry,
					  place == FIELD_NO_ITEM ? "errno" : "?");
	map_set_pointer(&translation->labels, key, label);
	return label;
}

static bool is_large(const struct translation *translation, const struct trace_field *field)
{
	struct value_item item;

	return field->kind <= FIELD_ID && (int64_t)field_word(field) < 0 &&
	       item_at(translation, field->item, &item) && item.recipe.is_unsigned;
}

const char *values_label(struct translation *translation, const struct definition *definition)
{
	const uint32_t source = definition->value_source;
	const struct value_subject subject = {
		.symbol = definition->symbol,
		.object_path = definition->object ? definition->object->path : NULL,
		.address = definition->address,
		.is_patched = definition->flags & DEFINITION_PATCHED,
	};
	struct value_plan plan;

	value_plan_make(translation->run->args, subject, &plan);
	/* Up to version 2, only one of those listed was recorded. */
	for (unsigned i = 0; i < plan.count; i++)
		if (value_is_tuple(source) || plan.count == 1 ||
		    plan.recipes[i].source == (source & VALUE_SOURCE_MASK))
			return label_at(translation, plan.recipes[i].item, false);
	return registry_string(translation->registry, "value");
}

/* Whichever process first pointed into an object has put it in its catalog. */
static const struct object *find_object(struct translation *translation, uint64_t key)
{
	if (!translation->has_pointed_objects)
		ARRAY_EACH(catalog, &translation->trace->catalogs)
			ARRAY_EACH(each, &(*catalog)->objects.own) {
				const struct trace_object *record =
					(const struct trace_object *)*each;

				map_set_pointer(&translation->pointed_objects,
						tuple_object_key(record->path, &record->identity),
						record);
			}
	translation->has_pointed_objects = true;

	const struct trace_object *record = map_get_pointer(&translation->pointed_objects, key | 1);

	return registry_object(
		translation->registry,
		record ? (struct object){ .path = record->path, .identity = record->identity }
		       : (struct object){ .path = "(unknown object)" });
}

static struct value translate_field(struct translation *translation,
				    const struct trace_field *field)
{
	struct value value = { .kind = field->kind, .source = field->source };

	if (field->kind == FIELD_STRING || field->kind == FIELD_CUT_STRING) {
		AUTO_FREE char *string =
			memory_copy_prefix((const char *)field->data, field->bytes);

		value.string = registry_string(translation->registry, string);
		return value;
	}
	value.word = field_word(field);
	value.is_large = is_large(translation, field);
	if (field->kind == FIELD_FLOAT)
		value.bytes = field->bytes;
	if (field->kind == FIELD_POINTER && field_words(field->bytes) > 1)
		value.object = find_object(translation, field->data[1]);
	return value;
}

const struct value *values_of_tuple(struct translation *translation,
				    const struct trace_tuple *tuple)
{
	const struct value *list = tuple ? map_get_pointer(&translation->tuples, tuple->key) : NULL;
	struct value values[TUPLE_MAX_FIELDS + 1];
	size_t count = 0;

	if (list || !tuple)
		return list;
	for (const struct trace_field *field = NULL;
	     count < COUNT_OF(values) && (field = tuple_next(tuple, field));) {
		if (field->kind >= FIELD_KINDS)
			continue;

		const char *label = label_at(translation, field->item, false);

		/* The first integer argument and the first floating-point one are both arg1. */
		for (size_t i = 0; i < count; i++)
			if (values[i].label == label)
				label = label_at(translation, field->item, true);
		values[count] = translate_field(translation, field);
		values[count++].label = label;
	}
	while (count--) {
		values[count].next = list;
		list = registry_value(translation->registry, values[count]);
	}
	if (list)
		map_set_pointer(&translation->tuples, tuple->key, list);
	return list;
}

const struct value *values_of_path(struct translation *translation,
				   const struct thread_results *results,
				   const struct trace_path *path,
				   const struct definition *definition)
{
	const unsigned kind = path->record.flags;
	struct value value = { .label = definition->value_label };

	if (!value.label)
		return NULL;
	if (kind == PATH_TUPLE)
		return values_of_tuple(translation, results_tuple(results, path->subject));
	if (kind == PATH_OTHER_TUPLES) {
		__atomic_store_n(&definition->function->has_other_values, true, __ATOMIC_RELAXED);
		value.kind = VALUE_OTHERS;
	} else {
		value.kind = kind == PATH_VALUE ? FIELD_SIZE : VALUE_RANGE;
		value.word = path->subject;
		value.is_large = value_is_large(definition, value.word);
		value.source = definition->value_source & VALUE_SOURCE_MASK;
		value.source = value_is_tuple(value.source) ? 1 : value.source;
	}
	return registry_value(translation->registry, value);
}
