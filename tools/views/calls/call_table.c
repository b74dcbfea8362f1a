#include "base/now.h"
#include "diagnosis/warnings.h"
#include "profile/counts.h"
#include "views/calls/call_columns.h"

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

struct words call_time_words(double ns)
{
	struct words words;
	long long whole_ns = llround(ns);
	lldiv_t seconds = lldiv(llabs(whole_ns), NS_PER_SECOND);

	snprintf(words.text, sizeof(words.text), "%s%lld.%09lld", whole_ns < 0 ? "-" : "",
		 seconds.quot, seconds.rem);
	return words;
}
