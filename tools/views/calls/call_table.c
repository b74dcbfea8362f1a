#include "views/calls/call_table.h"
#include "base/wall_time.h"
#include "diagnosis/warnings.h"
#include "profile/counts.h"
#include "shared/format/value_type.h"
#include "symbols/abbreviate.h"
#include "table/list.h"

#define RETURNED (SLOWEST_FIRST | EARLIEST_FIRST)
#define LISTS (RETURNED | OLDEST_FIRST)
#define TREES (AS_TREE | AS_FLAT_TREES)
#define ALL (LISTS | TREES)
/* The orders that have a row for each call of a tree. */
#define ACCOUNTS (TREES | WITH_INSIDES)

#define INDENT_PER_LEVEL 2
#define INDENTED_LEVELS 8
#define WALL_DIGITS 6
/* Text names the innermost of the calls around one, and counts the rest. */
#define NAMED_ENCLOSING_CALLS 3

#define READER(name, expression)                               \
	static struct datum name(const struct call_cell *cell) \
	{                                                      \
		return expression;                             \
	}

/* A summary of merged threads or processes has none. */
static struct datum id_datum(uint32_t id)
{
	return id ? datum_count(id) : DATUM_NULL;
}

READER(name, datum_text(cell->call->site->definition->function->name))
READER(start, datum_number(cell->call->start_ns))
READER(times_median, datum_number(cell->times_median))
READER(depth, datum_count(cell->call->depth))
READER(thread_id, id_datum(cell->call->thread->tid))
READER(thread_name, datum_text(*cell->call->thread->name ? cell->call->thread->name : NULL))
READER(process_id, id_datum(cell->call->thread->process->pid))
READER(trace_path, datum_text(cell->call->thread->process->run->path))
READER(site, datum_text(cell->place->location))
READER(caller, datum_text(cell->place->caller))
READER(usual_p50, datum_number(cell->judged->open->usual.p50_ns))
READER(usual_max, datum_number(cell->judged->open->usual.max_ns))
READER(age_is_estimate, datum_boolean(cell->judged->open->age_is_estimate))
READER(is_overdue, datum_boolean(cell->judged->is_overdue))
READER(overdue_mark, datum_text(cell->judged->is_overdue ? "overdue" : ""))
READER(place_in_list, datum_count(cell->place_in_list))
READER(offset, datum_number(cell->call->start_ns - cell->outermost->start_ns))
READER(label, datum_text(cell->label))
READER(is_glimpsed, datum_boolean(cell->call->is_glimpsed))
READER(left_out_calls, datum_number(cell->inner->left_out_calls))
READER(left_out_time, datum_number(cell->inner->left_out_time))
READER(inner_rows, datum_rows(cell->inner_rows))
READER(sum_rows, datum_rows(cell->sum_rows))

char *call_text(const struct call *call)
{
	const char *name = call->site->definition->function->name;

	if (!call->values)
		return memory_copy_string(name);

	AUTO_FREE char *bare = abbreviate_to_name(name);

	return memory_format("%s%s", bare, value_fields(call->values)->text);
}

static bool is_text(const struct call_cell *cell)
{
	return cell->table->document->format->is_for_people;
}

static struct datum name_with_values(const struct call_cell *cell)
{
	return is_text(cell) ? datum_text(*cell->buffer = call_text(cell->call)) : name(cell);
}

/* Text has a tuple beside the function's name. */
static struct datum value(const struct call_cell *cell)
{
	if (cell->call->values)
		return is_text(cell) ? datum_text("") : value_first(cell->call->values);
	return cell->call->has_value
		       ? value_of_call(cell->call->site->definition, cell->call->value)
		       : DATUM_NULL;
}

static struct datum values(const struct call_cell *cell)
{
	const struct call *call = cell->call;

	if (!call->has_value)
		return call->values ? datum_fields(value_fields(call->values)) : DATUM_NULL;

	struct fields *fields = memory_zeroed(1, sizeof(*fields) + sizeof(*fields->items));

	*cell->buffer = (char *)fields;
	fields->items[fields->count++] =
		(struct field){ call->site->definition->value_label,
				value_of_call(call->site->definition, call->value) };
	return datum_fields(fields);
}

static struct datum age(const struct call_cell *cell)
{
	struct datum datum = datum_number(cell->judged->open->age_ns);

	datum.mark = cell->judged->open->age_is_estimate ? MARK_ESTIMATE : 0;
	return datum;
}

static struct datum rank(const struct call_cell *cell)
{
	int32_t number = cell->call->thread->process->run->rank;

	return number < 0 ? DATUM_NULL : datum_integer(number);
}

static int64_t start_wall_ns(const struct call *call)
{
	return run_wall_ns(call->thread->process->run, call->start_ns);
}

struct words call_start_words(const struct profile *profile, const struct call *call)
{
	return profile->options.shows_wall_clock ? wall_time_dated(start_wall_ns(call), WALL_DIGITS)
						 : words_moment(call->start_ns);
}

static struct datum start_in_words(const struct call_cell *cell)
{
	*cell->buffer = memory_copy_string(call_start_words(cell->table->profile, cell->call).text);
	return datum_text(*cell->buffer);
}

static struct datum start_time(const struct call_cell *cell)
{
	*cell->buffer = memory_copy_string(wall_time_iso(start_wall_ns(cell->call)).text);
	return datum_text(*cell->buffer);
}

static struct datum time_of(const struct call_cell *cell, double time)
{
	const struct run *run = cell->call->thread->process->run;
	struct figures clock = { .clock_step = run->step_ticks * run->unit_per_tick };
	struct datum datum = datum_number(time);

	if (cell->call->is_glimpsed)
		datum.mark = MARK_ESTIMATE;
	else if (figures_cannot_resolve(&clock, time))
		datum.mark = MARK_UNRESOLVED;
	return datum;
}

READER(duration, time_of(cell, cell->is_rest ? cell->inner->left_out_time : cell->call->duration))
READER(self, time_of(cell, cell->inner->self))

static struct datum indented_name(const struct call_cell *cell)
{
	uint32_t levels = cell->call->depth;
	AUTO_FREE char *text = call_text(cell->call);

	if (levels > INDENTED_LEVELS)
		*cell->buffer = memory_format("%*s[%u] %s", INDENTED_LEVELS * INDENT_PER_LEVEL, "",
					      levels, text);
	else
		*cell->buffer = memory_format("%*s%s", (int)levels * INDENT_PER_LEVEL, "", text);
	return datum_text(*cell->buffer);
}

static struct datum enclosing(const struct call_cell *cell)
{
	bool is_brief = is_text(cell);
	const struct path *path = cell->call->enclosing;
	size_t bytes;
	AUTO_FCLOSE FILE *text = memory_check(open_memstream(cell->buffer, &bytes));

	for (size_t i = 0; path && (!is_brief || i < NAMED_ENCLOSING_CALLS); path = path->parent)
		fprintf(text, "%s%s", i++ ? " < " : is_brief ? "in " : "", path->function->name);
	if (path)
		fprintf(text, " < %u more", path->depth);
	fclose(TAKE(text));
	return bytes || is_brief ? datum_text(*cell->buffer) : DATUM_NULL;
}

static const struct caller *callers_of(const struct call_cell *cell)
{
	return stack_callers(&cell->table->profile->registry, cell->call->stack);
}

READER(stack, callers_datum(callers_of(cell)))
READER(stack_sites, callers_sites_datum(callers_of(cell)))

/* For text: the timed calls around it, and the start of its stack unless all that is shown. */
static struct datum whereabouts(const struct call_cell *cell)
{
	const struct caller *callers =
		cell->table->profile->options.wants_lines ? NULL : callers_of(cell);
	bool is_enclosed = cell->call->enclosing;

	enclosing(cell);
	if (callers && list_major_from(&callers->item)) {
		AUTO_FREE char *brief = list_brief(&callers->item);

		/* The caller has a column of its own. */
		if (!cell->place->caller || strcmp(brief, cell->place->caller) != 0)
			words_append(cell->buffer, "%sfrom %s", is_enclosed ? "; " : "", brief);
	}
	return datum_text(*cell->buffer);
}

static bool wants_lines(const struct profile *profile)
{
	return profile->options.wants_lines;
}

/* A tree shows functions that are not selected, too. */
static bool has_values_of_sort(const struct profile *profile, bool are_tuples)
{
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions)
		if (definition->value_source != VALUE_SOURCE_NONE &&
		    value_is_tuple(definition->value_source) == are_tuples &&
		    (definition->is_selected || profile->options.wants_insides))
			return true;
	return false;
}

static bool has_values(const struct profile *profile)
{
	return has_values_of_sort(profile, false);
}

static bool has_threads(const struct profile *profile)
{
	return profile->runs.count > 1 || profile->runs.items[0].threads.count > 1;
}

static bool has_processes(const struct profile *profile)
{
	return profile->runs.items[0].pid_count > 1;
}

static bool has_ranks(const struct profile *profile)
{
	return profile->has_ranks;
}

static bool has_traces(const struct profile *profile)
{
	return profile->runs.count > 1 && !profile->has_ranks;
}

#define NAMED_FIRST (SLOWEST_FIRST | OLDEST_FIRST)

const struct call_column call_columns[MAX_CALL_COLUMNS] = {
	{ COLUMN("slow_call", "", STYLE_PLAIN, 0), place_in_list, 0, AS_FLAT_TREES, NULL },
	{ COLUMN("name", "FUNCTION", STYLE_TEXT, 0), name_with_values, NAMED_FIRST, ALL, NULL },
	{ COLUMN("age_ns", "AGE", STYLE_NS, 0), age, OLDEST_FIRST, OLDEST_FIRST, NULL },
	{ COLUMN("age_estimated", "", STYLE_PLAIN, 0), age_is_estimate, 0, OLDEST_FIRST, NULL },
	{ COLUMN("overdue", "STATE", STYLE_TEXT, 0), overdue_mark, OLDEST_FIRST, 0, NULL },
	{ COLUMN("overdue", "", STYLE_PLAIN, 0), is_overdue, 0, OLDEST_FIRST, NULL },
	{ COLUMN("p50_ns", "P50", STYLE_NS, 8), usual_p50, OLDEST_FIRST, OLDEST_FIRST, NULL },
	{ COLUMN("max_ns", "MAX", STYLE_NS, 4), usual_max, OLDEST_FIRST, OLDEST_FIRST, NULL },
	{ COLUMN("start", "START", STYLE_PLAIN, 0), start_in_words, RETURNED, 0, NULL },
	{ COLUMN("start_ns", "", STYLE_PLAIN, 0), start, 0, ALL, NULL },
	{ COLUMN("start_time", "", STYLE_PLAIN, 0), start_time, 0, RETURNED | TREES, NULL },
	{ COLUMN("offset", "AFTER", STYLE_NS, 2), offset, AS_TREE, 0, NULL },
	{ COLUMN("duration", "DURATION", STYLE_DURATION, 0), duration, RETURNED | TREES,
	  RETURNED | TREES, NULL },
	{ COLUMN("self", "SELF", STYLE_DURATION, 1), self, AS_TREE, ACCOUNTS, NULL },
	{ COLUMN("times_p50", "×P50", STYLE_RATIO, 7), times_median, SLOWEST_FIRST, SLOWEST_FIRST,
	  NULL },
	{ COLUMN("value", "VALUE", STYLE_PLAIN, 1), value, ALL, ALL, has_values },
	{ COLUMN("values", "", STYLE_DATA, 0), values, 0, ALL, NULL },
	{ COLUMN("trace", "TRACE", STYLE_TEXT, 4), trace_path, LISTS, LISTS | AS_FLAT_TREES,
	  has_traces },
	{ COLUMN("rank", "RANK", STYLE_PLAIN, 2), rank, LISTS, LISTS | AS_FLAT_TREES, has_ranks },
	{ COLUMN("process", "PROCESS", STYLE_PLAIN, 5), process_id, OLDEST_FIRST,
	  LISTS | AS_FLAT_TREES, has_processes },
	{ COLUMN("thread", "THREAD", STYLE_PLAIN, 2), thread_id, LISTS, LISTS | AS_FLAT_TREES,
	  NULL },
	{ COLUMN("thread_name", "NAME", STYLE_TEXT, 6), thread_name, LISTS, LISTS, has_threads },
	{ COLUMN("depth", "", STYLE_PLAIN, 0), depth, 0, ALL, NULL },
	{ COLUMN("name", "FUNCTION", STYLE_TEXT, 0), indented_name, EARLIEST_FIRST, 0, NULL },
	{ COLUMN("name", "FUNCTION", STYLE_TEXT, 0), label, AS_TREE, 0, NULL },
	{ COLUMN("caller", "CALLER", STYLE_TEXT, 5), caller, LISTS, ALL, NULL },
	{ COLUMN("site", "SITE", STYLE_TEXT, 3), site, ALL, ALL, NULL },
	{ COLUMN("estimated", "", STYLE_PLAIN, 0), is_glimpsed, 0, TREES, NULL },
	{ COLUMN("left_out_calls", "", STYLE_COUNT, 0), left_out_calls, 0, ACCOUNTS, NULL },
	{ COLUMN("left_out_duration", "", STYLE_DURATION, 0), left_out_time, 0, ACCOUNTS, NULL },
	{ COLUMN("enclosing", "", STYLE_SENTENCE, 0), enclosing, 0, NAMED_FIRST, NULL },
	{ COLUMN("stack", "", STYLE_LINES, 0), stack, NAMED_FIRST, NAMED_FIRST, wants_lines },
	{ COLUMN("stack_sites", "", STYLE_DATA, 0), stack_sites, 0, NAMED_FIRST, NULL },
	{ COLUMN("whereabouts", "", STYLE_SENTENCE, 0), whereabouts, NAMED_FIRST, 0, NULL },
	{ COLUMN("inside", "", STYLE_PLAIN, 0), inner_rows, 0, WITH_INSIDES, NULL },
	{ COLUMN("left_out", "", STYLE_PLAIN, 0), sum_rows, 0, WITH_INSIDES, NULL },
};

#define COUNT_DISPENSABILITY 2

static bool is_shown(const struct call_table *table, const struct call_column *column)
{
	if (column->read == start_time && !table->profile->options.shows_wall_clock)
		return false;
	if (!table->document->format->is_for_people)
		return column->in_data & table->order;
	return column->in_text & table->order &&
	       (!column->is_of_interest || column->is_of_interest(table->profile));
}

/* The slowest calls have their counts only as part of their insides. */
static void add_count_columns(struct call_table *table)
{
	const struct registry *registry = &table->profile->registry;

	for (size_t i = 0; table->order & (EARLIEST_FIRST | ACCOUNTS) && i < registry->event_count;
	     i++) {
		const char *event = registry->events[i];

		ARRAY_ADD(&table->columns,
			  (struct column){ event, event,
					   counts_event_is_time(event) ? STYLE_NS : STYLE_AMOUNT,
					   COUNT_DISPENSABILITY, "counters" });
	}
}

void call_table_init(struct call_table *table, struct profile *profile, enum call_order order,
		     struct document *document)
{
	*table = (struct call_table){ .profile = profile, .document = document, .order = order };
	for (const struct call_column *column = call_columns; column->read; column++) {
		if (is_shown(table, column)) {
			struct column *shown = ARRAY_ADD(&table->columns, column->column);

			if (!strcmp(shown->key, "name") && has_values_of_sort(profile, true))
				shown->style = STYLE_DATA;
			ARRAY_ADD(&table->readers, column);
		}
	}
	add_count_columns(table);
}

void call_table_deinit(struct call_table *table)
{
	ARRAY_FREE(&table->columns);
	ARRAY_FREE(&table->readers);
	ARRAY_FREE(&table->texts);
}

void call_table_drop(struct call_table *table, const char *key)
{
	for (size_t i = 0; i < table->readers.count; i++) {
		if (!strcmp(table->columns.items[i].key, key)) {
			ARRAY_REMOVE(&table->columns, i);
			ARRAY_REMOVE(&table->readers, i);
			return;
		}
	}
}

void call_table_open(const struct call_table *table, const char *key)
{
	document_begin_table(table->document, (struct table){ key, table->columns.items,
							      table->columns.count, false });
}

void call_table_begin(struct call_table *table, const char *key, struct profile *profile,
		      enum call_order order, struct document *document)
{
	call_table_init(table, profile, order, document);
	call_table_open(table, key);
}

void call_table_read(const struct call_table *table, struct call_cell cell, struct datum *data,
		     string_array *texts)
{
	const double *counts = cell.call->counts;

	cell.table = table;
	cell.place = registry_place(&table->profile->registry, cell.call->site);
	for (size_t i = 0; i < table->readers.count; i++) {
		const struct call_column *column = table->readers.items[i];
		bool is_blank = cell.is_rest && column->read != duration && column->read != label;
		char *buffer = NULL;

		cell.buffer = &buffer;
		data[i] = is_blank ? datum_text("") : column->read(&cell);
		if (buffer)
			ARRAY_ADD(texts, buffer);
	}
	for (size_t i = table->readers.count; i < table->columns.count; i++)
		data[i] = cell.is_rest
				  ? datum_text("")
				  : datum_number(counts ? counts[i - table->readers.count] : NAN);
}

void call_table_add(struct call_table *table, struct call_cell cell)
{
	struct datum data[MAX_CALL_COLUMNS + REGISTRY_MAX_EVENTS];

	call_table_read(table, cell, data, &table->texts);
	document_row(table->document, data);
	while (table->texts.count)
		free(table->texts.items[--table->texts.count]);
}

void call_table_end(struct call_table *table)
{
	document_end_table(table->document);
	warn_of_binaries(table->profile);
	call_table_deinit(table);
}
