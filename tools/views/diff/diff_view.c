#include "views/diff/diff_view.h"
#include "base/words.h"
#include "profile/counts.h"
#include "table/numbers.h"
#include "views/report/summary.h"

/* Past this share, a percentage is harder to read than a factor. */
#define FACTOR_FROM 9.995
/* Between these, a factor is written out, where three digits would need an exponent. */
#define WHOLE_FACTOR_FROM 999.5
#define MOST_WHOLE_FACTOR 1e9

enum {
	BASE_COLUMN = 1,
	NEW_COLUMN
};

static const struct column text_columns[] = {
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	COLUMN("base", "BASE", STYLE_MEAN, 3),
	COLUMN("new", "NEW", STYLE_MEAN, 2),
	COLUMN("change", "CHANGE", STYLE_PLAIN, 0),
	COLUMN("interval", "INTERVAL", STYLE_PLAIN, 1),
	COLUMN("verdict", "VERDICT", STYLE_PLAIN, 0),
	COLUMN("calls", "CALLS", STYLE_PLAIN, 2),
	COLUMN("remarks", "", STYLE_SENTENCE, 0),
};

static struct words change_words(double share)
{
	struct words words = { "-" };

	if (1 + share >= WHOLE_FACTOR_FROM && share < MOST_WHOLE_FACTOR)
		words = words_format("×%s", words_number(llround(1 + share)).text);
	else if (share >= FACTOR_FROM)
		words = words_format("×%.3g", 1 + share);
	else if (!isnan(share))
		words = words_format("%+.*f%%", fabs(share) < 1, 100 * share);
	return words;
}

static struct words calls_words(double calls)
{
	struct datum datum = datum_number(calls);

	return calls > 0 && calls < 1 ? number_styled(&datum, STYLE_RATIO, UNIT_TICKS)
				      : words_number(llround(calls));
}

static struct words count_words(const struct compared_count *count, const char *event)
{
	struct datum datum = datum_number(count->sum / count->runs);

	return number_styled(&datum, counts_event_is_time(event) ? STYLE_NS : STYLE_RATIO, UNIT_NS);
}

static char *describe_counts(const struct comparison *comparison,
			     const struct compared_function *function)
{
	char *text = memory_copy_string("");

	for (size_t i = 0; i < comparison->events.count; i++) {
		const char *event = comparison->events.items[i];

		words_append(&text, "%s%s %s → %s", i ? ", " : "per call: ", event,
			     count_words(&function->counts[i][SIDE_BASE], event).text,
			     count_words(&function->counts[i][SIDE_NEW], event).text);
	}
	return text;
}

static struct words interval_words(const struct change *change)
{
	return words_format("%s..%s", change_words(change->low).text,
			    change_words(change->high).text);
}

static char *describe_row(const struct comparison *comparison,
			  const struct compared_function *function)
{
	AUTO_FREE char *counts = describe_counts(comparison, function);
	char *text = memory_copy_string("");

	if (function->latency_disagrees)
		words_append(&text, "latency %s", change_words(function->latency.estimate).text);
	if (function->program_disagrees)
		words_append(&text, "%sthe program is %s", *text ? "; " : "",
			     verdict_names[comparison->program.changes[PROGRAM_CPU_TIME].verdict]);
	words_append(&text, "%s%s", *text && *counts ? "; " : "", counts);
	return text;
}

static struct datum typical(const struct change *change, enum side side)
{
	struct datum datum = datum_number(change->typical[side]);

	if (change->is_unresolved[side])
		datum.mark = MARK_UNRESOLVED;
	return datum;
}

static struct datum marked(const struct compared_function *function, enum side side)
{
	struct datum datum = typical(&function->change, side);

	if (function->change_is_of_bounds)
		datum.mark = MARK_BOUND;
	else if (function->is_estimate)
		datum.mark = MARK_ESTIMATE;
	return datum;
}

static void draw_row(const struct comparison *comparison, const struct compared_function *function,
		     struct document *document)
{
	const struct change *change = &function->change;
	struct words estimate = change_words(change->estimate);
	struct words base_calls = calls_words(function->calls[SIDE_BASE]);
	struct words new_calls = calls_words(function->calls[SIDE_NEW]);
	AUTO_FREE char *calls = memory_copy_string(base_calls.text);
	struct words interval = interval_words(change);
	AUTO_FREE char *verdict = memory_copy_string(verdict_names[change->verdict]);
	AUTO_FREE char *remarks = describe_row(comparison, function);

	if (compared_only_in_latency(function))
		words_append(&verdict, " in latency");
	if (function->metric != comparison->metrics)
		words_append(&verdict, " (%s)", function->metric->name);
	if (strcmp(base_calls.text, new_calls.text) != 0)
		words_append(&calls, " → %s", new_calls.text);
	document_row(document, (struct datum[COUNT_OF(text_columns)]){
				       datum_text(function->name),
				       marked(function, SIDE_BASE),
				       marked(function, SIDE_NEW),
				       datum_text(estimate.text),
				       datum_text(isnan(change->estimate) ? NULL : interval.text),
				       datum_text(verdict),
				       datum_text(calls),
				       datum_text(remarks),
			       });
}

enum style diff_view_style(const struct metric *metric)
{
	if (metric->kind != METRIC_EVENT)
		return STYLE_MEAN;
	return counts_event_is_time(metric->name) ? STYLE_NS : STYLE_RATIO;
}

static void draw_table(const struct comparison *comparison, size_t rows, struct document *document)
{
	struct column columns[COUNT_OF(text_columns)];

	memcpy(columns, text_columns, sizeof(columns));
	columns[BASE_COLUMN].style = columns[NEW_COLUMN].style =
		diff_view_style(comparison->metrics);
	document_begin_table(document, TABLE("functions", columns));
	for (size_t i = 0; i < rows; i++)
		draw_row(comparison, comparison->functions.items.items[i], document);
	document_end_table(document);
}

static const struct column data_columns[] = {
	{ .key = "name" },
	{ .key = "verdict" },
	{ .key = "metric" },
	{ .key = "base" },
	{ .key = "new" },
	{ .key = "change" },
	{ .key = "change_low" },
	{ .key = "change_high" },
	{ .key = "noise_assumed" },
	{ .key = "base_runs" },
	{ .key = "new_runs" },
	{ .key = "base_calls" },
	{ .key = "new_calls" },
	{ .key = "base_total" },
	{ .key = "new_total" },
	{ .key = "judged" },
	{ .key = "estimated" },
	{ .key = "upper_bound" },
	{ .key = "latency_verdict" },
	{ .key = "latency_change" },
	{ .key = "base_latency" },
	{ .key = "new_latency" },
};

#define MOST_COLUMNS (COUNT_OF(data_columns) + SIDE_COUNT * REGISTRY_MAX_EVENTS)

static void list_row(const struct comparison *comparison, const struct compared_function *function,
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
		datum_text(basis_names[function->basis]),
		datum_boolean(function->is_estimate),
		datum_boolean(function->change_is_of_bounds),
		datum_text(verdict_names[function->latency.verdict]),
		datum_number(100 * function->latency.estimate),
		datum_number(function->latency.typical[SIDE_BASE]),
		datum_number(function->latency.typical[SIDE_NEW]),
	};
	struct datum *next = &data[COUNT_OF(data_columns)];

	for (enum side side = 0; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < comparison->events.count; i++)
			*next++ = datum_number(function->counts[i][side].sum /
					       function->counts[i][side].runs);
	document_row(document, data);
}

static void list_table(const struct comparison *comparison, size_t rows, struct document *document)
{
	static const char *const groups[SIDE_COUNT] = { "base_counters", "new_counters" };
	CLEANUP(intern_deinit) struct intern_table keys = { 0 };
	struct column columns[MOST_COLUMNS];
	size_t count = COUNT_OF(data_columns);

	memcpy(columns, data_columns, sizeof(data_columns));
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
		list_row(comparison, comparison->functions.items.items[i], document);
	document_end_table(document);
}

static void print_windows(const struct comparison *comparison, struct document *document)
{
	static const char *const names[SIDE_COUNT] = { "base", "new" };

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (!window_is_set(&comparison->windows[side]))
			continue;
		document_line(document, "%s: %s%s", names[side],
			      window_words(comparison->spans[side]).text,
			      comparison->run_counts[side] > 1 ? " in its first run" : "");
		summary_put_window(words_format("%s_", names[side]).text, comparison->spans[side],
				   document);
	}
}

static void print_method(const struct comparison *comparison, struct document *document)
{
	double confidence = 100 * (1 - CHANGE_RISK);
	bool is_event = comparison->metrics->kind == METRIC_EVENT;

	document_line(document,
		      "%s against %s" SUMMARY_SEPARATOR "%s %s%s" SUMMARY_SEPARATOR
		      "%g%% confidence over %s",
		      words_count(comparison->run_counts[SIDE_BASE], "base run").text,
		      words_count(comparison->run_counts[SIDE_NEW], "new run").text,
		      comparison->metrics->name, is_event ? "per call" : "in ",
		      is_event ? "" : unit_names[comparison->unit], confidence,
		      words_count(comparison->judged, "function").text);
	if (comparison_is_void(comparison))
		document_line(document, "Nothing is judged, because %s.",
			      comparison->program.ending_difference);
	else if (comparison->run_counts[SIDE_BASE] + comparison->run_counts[SIDE_NEW] <
		 CHANGE_LEAST_RUNS)
		document_line(
			document,
			"Too few runs to measure their noise, so %g%% is assumed and only a gross change shows.%s",
			100 * CHANGE_ASSUMED_NOISE,
			window_is_set(&comparison->windows[SIDE_BASE]) || comparison->judges_totals
				? ""
				: " Record five a side.");
	if (comparison_has_native_runs(comparison))
		document_line(
			document,
			"Calls were dense, so the program's times and the samples are from as many native runs.");
	if (comparison->judges_totals)
		document_field(document, "native_runs",
			       datum_count(comparison->native_paths[SIDE_BASE].count));
	document_field(document, "metric", datum_text(comparison->metrics->name));
	document_field(document, "confidence", datum_number(confidence));
	document_field(document, "base_runs", datum_count(comparison->run_counts[SIDE_BASE]));
	document_field(document, "new_runs", datum_count(comparison->run_counts[SIDE_NEW]));
}

void diff_view_print_counts(const struct comparison *comparison, struct document *document)
{
	struct word_list counts = { 0 };

	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (comparison->verdict_counts[verdict])
			word_list_add(&counts, "%s %s",
				      words_number(comparison->verdict_counts[verdict]).text,
				      verdict_names[verdict]);

	AUTO_FREE char *text = word_list_take(&counts);

	document_line(document, "%s", *text ? text : "no call was recorded");
}

static void print_legend(const struct comparison *comparison, size_t rows,
			 struct document *document)
{
	bool has_latency = false;
	bool has_estimates = false;
	bool has_bounds = false;

	for (size_t i = 0; i < rows; i++) {
		const struct compared_function *function = comparison->functions.items.items[i];

		has_latency |= compared_only_in_latency(function);
		has_estimates |= marked(function, SIDE_BASE).mark == MARK_ESTIMATE;
		has_bounds |= marked(function, SIDE_BASE).mark == MARK_BOUND;
	}

	AUTO_FREE char *line = memory_format("Verdicts are on cost in place%s",
					     has_latency ? ", except those in latency" : "");

	if (has_estimates)
		words_append(&line, SUMMARY_SEPARATOR "%c marks an estimate", MARK_ESTIMATE);
	if (has_bounds)
		words_append(&line, SUMMARY_SEPARATOR "%c marks an upper bound", MARK_BOUND);
	if (rows && comparison->metrics->kind != METRIC_EVENT)
		document_line(document, "%s", line);
	if (has_latency)
		document_line(document,
			      "Short calls overlap, so their cost need not follow their latency.%s",
			      comparison->judges_totals ? "" : " `tscprof compare` measures it.");
}

static void draw_program(const struct compared_program *program, struct document *document)
{
	static const struct column columns[] = {
		COLUMN("name", "PROGRAM", STYLE_TEXT, 0),
		COLUMN("base", "BASE", STYLE_NS, 3),
		COLUMN("new", "NEW", STYLE_NS, 2),
		COLUMN("change", "CHANGE", STYLE_PLAIN, 0),
		COLUMN("interval", "INTERVAL", STYLE_PLAIN, 1),
		COLUMN("verdict", "VERDICT", STYLE_PLAIN, 0),
	};

	document_begin_table(document, TABLE("program", columns));
	for (enum program_figure figure = 0; figure < PROGRAM_FIGURE_COUNT; figure++) {
		const struct change *change = &program->changes[figure];
		struct words estimate = change_words(change->estimate);
		struct words interval = interval_words(change);

		document_row(document, (struct datum[COUNT_OF(columns)]){
					       datum_text(program_figure_names[figure]),
					       typical(change, SIDE_BASE),
					       typical(change, SIDE_NEW),
					       datum_text(estimate.text),
					       datum_text(interval.text),
					       datum_text(verdict_names[change->verdict]),
				       });
	}
	document_end_table(document);
}

static void list_program(const struct compared_program *program, struct document *document)
{
	static const char *const keys[PROGRAM_FIGURE_COUNT] = { "cpu_time", "elapsed" };
	static const struct column columns[] = {
		{ .key = "name" },	  { .key = "verdict" }, { .key = "base_ns" },
		{ .key = "new_ns" },	  { .key = "change" },	{ .key = "change_low" },
		{ .key = "change_high" },
	};

	document_begin_table(document, TABLE("program", columns));
	for (enum program_figure figure = 0; figure < PROGRAM_FIGURE_COUNT; figure++) {
		const struct change *change = &program->changes[figure];

		document_row(document, (struct datum[COUNT_OF(columns)]){
					       datum_text(keys[figure]),
					       datum_text(verdict_names[change->verdict]),
					       datum_number(change->typical[SIDE_BASE]),
					       datum_number(change->typical[SIDE_NEW]),
					       datum_number(100 * change->estimate),
					       datum_number(100 * change->low),
					       datum_number(100 * change->high),
				       });
	}
	document_end_table(document);
}

void diff_view_print_heading(const struct comparison *comparison, struct document *document)
{
	print_method(comparison, document);
	print_windows(comparison, document);
}

void diff_view_print_tables(const struct comparison *comparison, size_t top,
			    struct document *document)
{
	bool is_text = document->format->is_for_people;
	size_t count = comparison->functions.items.count;
	size_t shown = top && top < count ? top : count;

	if (comparison->judges_totals && document->format != &format_csv)
		(is_text ? draw_program : list_program)(&comparison->program, document);
	(is_text ? draw_table : list_table)(comparison, shown, document);
	if (shown < count)
		document_line(document, "%s not shown",
			      words_count(count - shown, "more row").text);
	print_legend(comparison, shown, document);
}

void diff_view_print(const struct comparison *comparison, size_t top, struct document *document)
{
	diff_view_print_heading(comparison, document);
	diff_view_print_tables(comparison, top, document);
	diff_view_print_counts(comparison, document);
}
