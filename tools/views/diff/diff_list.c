#include "views/diff/diff_view.h"

static const struct column usual_columns[] = {
	{ .key = "name" },	 { .key = "verdict" },	   { .key = "metric" },
	{ .key = "base" },	 { .key = "new" },	   { .key = "change" },
	{ .key = "change_low" }, { .key = "change_high" }, { .key = "noise_assumed" },
	{ .key = "base_runs" },	 { .key = "new_runs" },	   { .key = "base_calls" },
	{ .key = "new_calls" },	 { .key = "base_total" },  { .key = "new_total" },
};

#define MOST_COLUMNS (COUNT_OF(usual_columns) + SIDE_COUNT * REGISTRY_MAX_EVENTS)

static void print_row(const struct comparison *comparison, const struct compared_function *function,
		      struct document *document)
{
	const struct change *change = &function->change;
	struct datum data[MOST_COLUMNS] = {
		datum_text(function->name),
		datum_text(verdict_names[change->verdict]),
		datum_text(function->metric->name),
		datum_number(change->typical[SIDE_BASE]),
		datum_number(change->typical[SIDE_NEW]),
		datum_number(100 * change->estimate),
		datum_number(100 * change->low),
		datum_number(100 * change->high),
		datum_boolean(change->is_noise_assumed),
		datum_count(function->runs[0][SIDE_BASE].count),
		datum_count(function->runs[0][SIDE_NEW].count),
		datum_number(function->calls[SIDE_BASE]),
		datum_number(function->calls[SIDE_NEW]),
		datum_number(function->total[SIDE_BASE]),
		datum_number(function->total[SIDE_NEW]),
	};
	struct datum *next = &data[COUNT_OF(usual_columns)];

	for (enum side side = 0; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < comparison->events.count; i++)
			*next++ = datum_number(function->counts[i][side].sum /
					       function->counts[i][side].runs);
	document_row(document, data);
}

void diff_view_list(const struct comparison *comparison, size_t rows, struct document *document)
{
	static const char *const groups[SIDE_COUNT] = { "base_counters", "new_counters" };
	CLEANUP(intern_deinit) struct intern_table keys = { 0 };
	struct column columns[MOST_COLUMNS];
	size_t count = COUNT_OF(usual_columns);

	memcpy(columns, usual_columns, sizeof(usual_columns));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ARRAY_EACH(event, &comparison->events) {
			/* CSV has no groups to tell the two sides' columns apart. */
			AUTO_FREE char *flat = memory_format("%s.%s", groups[side], *event);

			columns[count++] = (struct column){
				.key = document->format == &format_json
					       ? *event
					       : intern_string(&keys, flat, SIZE_MAX),
				.group = groups[side],
			};
		}
	}
	document_begin_table(document, (struct table){ "functions", columns, count, false });
	for (size_t i = 0; i < rows; i++)
		print_row(comparison, comparison->functions.items.items[i], document);
	document_end_table(document);
}
