/* pprof's profile.proto. Each node of the tree is a sample, with a value for every quantity. */
#include "base/array.h"
#include "base/map.h"
#include "export/stacks.h"
#include "profile/counts.h"
#include "table/escape.h"
#include "views/report/summary.h"
#include <stdint.h>

/* The two wire types of protocol buffers that pprof's format uses. All zeros is empty. */
typedef ARRAY(uint8_t) protobuf;

#define VARINT_BITS 7
#define VARINT_CONTINUES (1U << VARINT_BITS)
#define WIRE_TYPE_BITS 3
#define WIRE_VARINT 0
#define WIRE_BYTES 2

/* Without a field number, for the items of a packed list. */
static void protobuf_add_varint(protobuf *message, uint64_t number)
{
	for (; number >= VARINT_CONTINUES; number >>= VARINT_BITS)
		ARRAY_ADD(message, (uint8_t)(number | VARINT_CONTINUES));
	ARRAY_ADD(message, (uint8_t)number);
}

static void protobuf_add_number(protobuf *message, unsigned field, uint64_t number)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	protobuf_add_varint(message, number);
}

static void protobuf_add_bytes(protobuf *message, unsigned field, const void *bytes, size_t count)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_BYTES);
	protobuf_add_varint(message, count);
	for (size_t i = 0; i < count; i++)
		ARRAY_ADD(message, ((const uint8_t *)bytes)[i]);
}

/* Adds a message or a packed list, and frees it. */
static void protobuf_add_nested(protobuf *message, unsigned field, protobuf *nested)
{
	protobuf_add_bytes(message, field, nested->items, nested->count);
	ARRAY_FREE(nested);
}

/* Field numbers, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	SAMPLE_TYPE_NAME = 1,
	SAMPLE_TYPE_UNIT = 2,
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	MAPPING_ID = 1,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILES = 8,
	MAPPING_HAS_LINES = 9,
	MAPPING_HAS_INLINED_FRAMES = 10,
	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

#define ONLY_MAPPING 1

struct pprof {
	protobuf pending; /* fields of the profile that are not yet written */
	uint64_t string_count;
	struct intern_table functions; /* of struct pprof_function */
	struct map locations;	       /* by a hash of their nodes' subjects */
};

struct pprof_function {
	const char *name;
	const char *file;

	uint64_t id;
};

static uint64_t add_string(struct pprof *pprof, const char *string)
{
	AUTO_FREE char *escaped = escape_for_terminal(string);

	protobuf_add_bytes(&pprof->pending, PROFILE_STRING, escaped, strlen(escaped));
	return pprof->string_count++;
}

static const char *file_of(const struct tree_node *node)
{
	const struct object *object = node->frame	 ? node->frame->object
				      : node->definition ? node->definition->object
							 : NULL;

	if (node->frame && node->frame->file)
		return node->frame->file;
	return object ? object->name : NULL;
}

static uint64_t function_of(struct pprof *pprof, const struct tree_node *node)
{
	struct pprof_function key = { .name = node->name, .file = file_of(node) };
	struct pprof_function *function = INTERN(&pprof->functions, &key, id, NULL);
	protobuf message = { 0 };

	if (function->id)
		return function->id;
	function->id = pprof->functions.items.count;
	protobuf_add_number(&message, FUNCTION_ID, function->id);
	protobuf_add_number(&message, FUNCTION_NAME, add_string(pprof, function->name));
	if (function->file)
		protobuf_add_number(&message, FUNCTION_FILE, add_string(pprof, function->file));
	protobuf_add_nested(&pprof->pending, PROFILE_FUNCTION, &message);
	return function->id;
}

/* A location holds a function, and those that it was inlined into. */
static const struct tree_node *after_location(const struct tree_node *node)
{
	while (node->frame && node->frame->is_inlined)
		node = node->parent;
	return node->parent;
}

static uint64_t location_of(struct pprof *pprof, const struct tree_node *node)
{
	const struct tree_node *end = after_location(node);
	protobuf message = { 0 };
	uint64_t key = 0;

	for (const struct tree_node *at = node; at != end; at = at->parent)
		key = word_hash(key + (uintptr_t)at->subject);

	uint64_t id = map_get(&pprof->locations, key);

	if (id)
		return id;
	id = pprof->locations.table.count + 1;
	map_set(&pprof->locations, key, id);
	protobuf_add_number(&message, LOCATION_ID, id);
	protobuf_add_number(&message, LOCATION_MAPPING, ONLY_MAPPING);
	for (; node != end; node = node->parent) {
		protobuf line = { 0 };

		protobuf_add_number(&line, LINE_FUNCTION, function_of(pprof, node));
		if (node->frame)
			protobuf_add_number(&line, LINE_NUMBER, node->frame->line);
		protobuf_add_nested(&message, LOCATION_LINE, &line);
	}
	protobuf_add_nested(&pprof->pending, PROFILE_LOCATION, &message);
	return id;
}

static void add_sample(struct pprof *pprof, const struct tree *tree, const struct tree_node *node)
{
	protobuf sample = { 0 };
	protobuf list = { 0 };

	for (const struct tree_node *at = node; at->parent; at = after_location(at))
		protobuf_add_varint(&list, location_of(pprof, at));
	protobuf_add_nested(&sample, SAMPLE_LOCATIONS, &list);
	for (size_t i = 0; i < tree->quantity_count; i++)
		if (tree->quantity_names[i])
			protobuf_add_varint(&list, llround(node->self[i]));
	protobuf_add_nested(&sample, SAMPLE_VALUES, &list);
	protobuf_add_nested(&pprof->pending, PROFILE_SAMPLE, &sample);
}

static const char *unit_of(const struct tree *tree, size_t quantity, enum unit unit)
{
	if (quantity == QUANTITY_TIME && unit != UNIT_NS)
		return unit_names[unit];
	return quantity == QUANTITY_TIME || counts_event_is_time(tree->quantity_names[quantity])
		       ? "nanoseconds"
		       : "count";
}

static void add_sample_types(struct pprof *pprof, const struct tree *tree, enum unit unit,
			     size_t default_quantity)
{
	for (size_t i = 0; i < tree->quantity_count; i++) {
		if (!tree->quantity_names[i])
			continue;

		uint64_t name = add_string(pprof, tree->quantity_names[i]);
		protobuf type = { 0 };

		protobuf_add_number(&type, SAMPLE_TYPE_NAME, name);
		protobuf_add_number(&type, SAMPLE_TYPE_UNIT,
				    add_string(pprof, unit_of(tree, i, unit)));
		protobuf_add_nested(&pprof->pending, PROFILE_SAMPLE_TYPE, &type);
		if (i == default_quantity)
			protobuf_add_number(&pprof->pending, PROFILE_DEFAULT_SAMPLE_TYPE, name);
	}
}

static void add_comment(struct pprof *pprof, const char *comment)
{
	protobuf_add_number(&pprof->pending, PROFILE_COMMENT, add_string(pprof, comment));
}

static void add_run(struct pprof *pprof, const struct profile *profile)
{
	AUTO_FREE char *run_line = summary_run_line(profile);
	AUTO_FREE char *clock_line = summary_clock_line(profile);
	protobuf mapping = { 0 };
	struct time_span span = profile_window(profile);

	add_comment(pprof, run_line);
	add_comment(pprof, clock_line);
	ARRAY_EACH(warning, &profile->warnings)
		add_comment(pprof, *warning);
	protobuf_add_number(&pprof->pending, PROFILE_TIME_NANOS,
			    run_wall_ns(&profile->runs.items[0], span.from_ns));
	protobuf_add_number(&pprof->pending, PROFILE_DURATION_NANOS,
			    llround(span.to_ns - span.from_ns));

	/* Without this, pprof goes looking for a binary to take names from. */
	protobuf_add_number(&mapping, MAPPING_ID, ONLY_MAPPING);
	protobuf_add_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	protobuf_add_number(&mapping, MAPPING_HAS_FILES, profile->tree.has_stacks);
	protobuf_add_number(&mapping, MAPPING_HAS_LINES, profile->tree.has_stacks);
	protobuf_add_number(&mapping, MAPPING_HAS_INLINED_FRAMES, profile->tree.has_stacks);
	protobuf_add_nested(&pprof->pending, PROFILE_MAPPING, &mapping);
}

static struct error *write_pprof(struct export_job *job)
{
	job->options.wants_lines = true;

	struct error *error = stacks_load(job, false, &job->profile);
	struct pprof pprof = { 0 };
	size_t default_quantity;

	if (error ||
	    (error = tree_find_weight(&job->profile->tree, job->weight, &default_quantity)))
		return error;
	add_string(&pprof, "");
	add_sample_types(&pprof, &job->profile->tree, job->profile->unit, default_quantity);
	add_run(&pprof, job->profile);
	for (size_t i = 0; i < job->profile->tree.nodes.items.count; i++) {
		const struct tree_node *node = tree_node_at(&job->profile->tree, i);

		if (node->definition && (!node->stack_rows.count || node->self[QUANTITY_CALLS] > 0))
			add_sample(&pprof, &job->profile->tree, node);
		fwrite(pprof.pending.items, 1, pprof.pending.count, job->stream);
		pprof.pending.count = 0;
	}
	ARRAY_FREE(&pprof.pending);
	map_deinit(&pprof.locations);
	intern_deinit(&pprof.functions);
	return NULL;
}

const struct exporter exporter_pprof = {
	.name = "pprof",
	.file_names = "*.@(pb|pprof|prof)?(.gz)",
	.is_gzipped = true,
	.takes_by = true,
	.takes_weight = true,
	.write = write_pprof,
};
