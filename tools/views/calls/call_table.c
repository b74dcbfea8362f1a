#include "views/calls/call_table.h"
#include "diagnosis/warnings.h"
#include "profile/counts.h"

#define BOTH (SLOWEST_FIRST | EARLIEST_FIRST)
#define INDENT_PER_LEVEL 2
#define INDENTED_LEVELS 8
/* Text names the innermost of the calls around one, and counts the rest. */
#define NAMED_ENCLOSING_CALLS 3

#define READER(name, expression)                               \
	static struct datum name(const struct call_cell *cell) \
	{                                                      \
		return expression;                             \
	}

READER(name, datum_text(cell->call->site->definition->function->name))
READER(start, datum_number(cell->call->start_ns))
READER(times_median, datum_number(cell->times_median))
READER(depth, datum_count(cell->call->depth))
READER(value, cell->call->has_value ? datum_integer(cell->call->value) : DATUM_NULL)
READER(thread_id, datum_count(cell->call->thread->tid))
READER(thread_name, datum_text(*cell->call->thread->name ? cell->call->thread->name : NULL))
READER(process_id, datum_count(cell->call->thread->process->pid))
READER(trace_path, datum_text(cell->call->thread->process->run->path))
READER(site, datum_text(cell->place->location))
READER(caller, datum_text(cell->place->caller))

static struct datum rank(const struct call_cell *cell)
{
	int32_t number = cell->call->thread->process->run->rank;

	return number < 0 ? DATUM_NULL : datum_integer(number);
}

static struct datum start_in_words(const struct call_cell *cell)
{
	*cell->buffer = memory_copy_string(words_moment(cell->call->start_ns).text);
	return datum_text(*cell->buffer);
}

static struct datum duration(const struct call_cell *cell)
{
	const struct run *run = cell->call->thread->process->run;
	struct figures clock = { .clock_step = run->step_ticks * run->unit_per_tick };
	struct datum datum = datum_number(cell->call->duration);

	if (figures_cannot_resolve(&clock, cell->call->duration))
		datum.mark = MARK_UNRESOLVED;
	return datum;
}

static struct datum indented_name(const struct call_cell *cell)
{
	uint32_t levels = cell->call->depth;

	if (levels > INDENTED_LEVELS)
		*cell->buffer = memory_format("%*s[%u] %s", INDENTED_LEVELS * INDENT_PER_LEVEL, "",
					      levels, name(cell).text);
	else
		*cell->buffer =
			memory_format("%*s%s", (int)levels * INDENT_PER_LEVEL, "", name(cell).text);
	return datum_text(*cell->buffer);
}

static struct datum enclosing(const struct call_cell *cell)
{
	bool is_text = cell->table->document->format == &format_text;
	const struct path *path = cell->call->enclosing;
	size_t bytes;
	AUTO_FCLOSE FILE *text = memory_check(open_memstream(cell->buffer, &bytes));

	for (size_t i = 0; path && (!is_text || i < NAMED_ENCLOSING_CALLS); path = path->parent)
		fprintf(text, "%s%s", i++ ? " < " : is_text ? "in " : "", path->function->name);
	if (path)
		fprintf(text, " < %u more", path->depth);
	fclose(TAKE(text));
	return bytes || is_text ? datum_text(*cell->buffer) : DATUM_NULL;
}

static bool has_values(const struct profile *profile)
{
	ROW_EACH(row, &profile->rows)
		if (row->definition->value_source != VALUE_SOURCE_NONE)
			return true;
	return false;
}

static bool has_threads(const struct profile *profile)
{
	return profile->runs.count > 1 || profile->runs.items[0].threads.count > 1;
}

static bool has_ranks(const struct profile *profile)
{
	return profile->has_ranks;
}

static bool has_traces(const struct profile *profile)
{
	return profile->runs.count > 1 && !profile->has_ranks;
}

const struct call_column call_columns[MAX_CALL_COLUMNS] = {
	{ COLUMN("name", "FUNCTION", STYLE_TEXT, 0), name, SLOWEST_FIRST, BOTH, NULL },
	{ COLUMN("start", "START", STYLE_PLAIN, 0), start_in_words, BOTH, 0, NULL },
	{ COLUMN("start_ns", "", STYLE_PLAIN, 0), start, 0, BOTH, NULL },
	{ COLUMN("duration", "DURATION", STYLE_DURATION, 0), duration, BOTH, BOTH, NULL },
	{ COLUMN("times_p50", "×P50", STYLE_RATIO, 7), times_median, SLOWEST_FIRST, SLOWEST_FIRST,
	  NULL },
	{ COLUMN("value", "VALUE", STYLE_PLAIN, 1), value, BOTH, BOTH, has_values },
	{ COLUMN("trace", "TRACE", STYLE_TEXT, 4), trace_path, BOTH, BOTH, has_traces },
	{ COLUMN("rank", "RANK", STYLE_PLAIN, 2), rank, BOTH, BOTH, has_ranks },
	{ COLUMN("process", "", STYLE_PLAIN, 0), process_id, 0, BOTH, NULL },
	{ COLUMN("thread", "THREAD", STYLE_PLAIN, 2), thread_id, BOTH, BOTH, NULL },
	{ COLUMN("thread_name", "NAME", STYLE_TEXT, 6), thread_name, BOTH, BOTH, has_threads },
	{ COLUMN("depth", "", STYLE_PLAIN, 0), depth, 0, BOTH, NULL },
	{ COLUMN("name", "FUNCTION", STYLE_TEXT, 0), indented_name, EARLIEST_FIRST, 0, NULL },
	{ COLUMN("caller", "CALLER", STYLE_TEXT, 5), caller, BOTH, BOTH, NULL },
	{ COLUMN("site", "SITE", STYLE_TEXT, 3), site, BOTH, BOTH, NULL },
	{ COLUMN("enclosing", "", STYLE_SENTENCE, 0), enclosing, SLOWEST_FIRST, SLOWEST_FIRST,
	  NULL },
};

#define COUNT_DISPENSABILITY 2

static bool is_shown(const struct call_table *table, const struct call_column *column)
{
	if (table->document->format != &format_text)
		return column->in_data & table->order;
	return column->in_text & table->order &&
	       (!column->is_of_interest || column->is_of_interest(table->profile));
}

/* The slowest calls are kept without their counts. */
static void add_count_columns(struct call_table *table)
{
	const struct registry *registry = &table->profile->registry;

	for (size_t i = 0; table->order == EARLIEST_FIRST && i < registry->event_count; i++) {
		const char *event = registry->events[i];

		ARRAY_ADD(&table->columns,
			  (struct column){ event, event,
					   counts_event_is_time(event) ? STYLE_NS : STYLE_AMOUNT,
					   COUNT_DISPENSABILITY, "counters" });
	}
}

void call_table_begin(struct call_table *table, struct profile *profile, enum call_order order,
		      struct document *document)
{
	*table = (struct call_table){ .profile = profile, .document = document, .order = order };
	for (const struct call_column *column = call_columns; column->read; column++) {
		if (is_shown(table, column)) {
			ARRAY_ADD(&table->columns, column->column);
			ARRAY_ADD(&table->readers, column);
		}
	}
	add_count_columns(table);
	document_begin_table(document, (struct table){ "calls", table->columns.items,
						       table->columns.count, false });
}

void call_table_add(struct call_table *table, const struct call *call, double times_median)
{
	struct call_cell cell = { table, call,
				  registry_place(&table->profile->registry, call->site),
				  times_median, NULL };
	struct datum data[MAX_CALL_COLUMNS + REGISTRY_MAX_EVENTS];
	char *buffers[MAX_CALL_COLUMNS] = { 0 };

	for (size_t i = 0; i < table->readers.count; i++) {
		cell.buffer = &buffers[i];
		data[i] = table->readers.items[i]->read(&cell);
	}
	for (size_t i = table->readers.count; i < table->columns.count; i++)
		data[i] = datum_number(call->counts ? call->counts[i - table->readers.count] : NAN);
	document_row(table->document, data);
	for (size_t i = 0; i < table->readers.count; i++)
		free(buffers[i]);
}

void call_table_end(struct call_table *table)
{
	document_end_table(table->document);
	warn_of_binaries(table->profile);
	ARRAY_FREE(&table->columns);
	ARRAY_FREE(&table->readers);
}
