#include "output/diff_view.h"
#include "output/numbers.h"
#include "output/summary.h"

/* Past this share, a percentage is harder to read than a factor. */
#define FACTOR_FROM 9.995

static const struct column text_columns[] = {
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	COLUMN("base", "BASE", STYLE_MEAN, 3),
	COLUMN("new", "NEW", STYLE_MEAN, 2),
	COLUMN("change", "CHANGE", STYLE_PLAIN, 0),
	COLUMN("interval", "INTERVAL", STYLE_PLAIN, 1),
	COLUMN("verdict", "VERDICT", STYLE_PLAIN, 0),
	COLUMN("calls", "CALLS", STYLE_PLAIN, 2),
};

static const struct column data_columns[] = {
	{ .key = "name" },	 { .key = "verdict" },	   { .key = "metric" },
	{ .key = "base" },	 { .key = "new" },	   { .key = "change" },
	{ .key = "change_low" }, { .key = "change_high" }, { .key = "noise_assumed" },
	{ .key = "base_runs" },	 { .key = "new_runs" },	   { .key = "base_calls" },
	{ .key = "new_calls" },	 { .key = "base_total" },  { .key = "new_total" },
};

static struct words change_words(double share)
{
	struct words words = { "-" };

	if (share >= FACTOR_FROM)
		snprintf(words.text, sizeof(words.text), "×%.3g", 1 + share);
	else if (!isnan(share))
		snprintf(words.text, sizeof(words.text), "%+.*f%%", fabs(share) < 1, 100 * share);
	return words;
}

static struct words calls_words(double calls)
{
	struct datum datum = datum_number(calls);

	return calls > 0 && calls < 1 ? number_styled(&datum, STYLE_RATIO, UNIT_TICKS)
				      : words_number(llround(calls));
}

static void print_text(const struct comparison *comparison,
		       const struct compared_function *function, struct document *document)
{
	const struct change *change = &function->change;
	struct words estimate = change_words(change->estimate);
	struct words base_calls = calls_words(function->calls[SIDE_BASE]);
	struct words new_calls = calls_words(function->calls[SIDE_NEW]);
	AUTO_FREE char *calls = memory_copy_string(base_calls.text);
	AUTO_FREE char *interval = memory_format("%s..%s", change_words(change->low).text,
						 change_words(change->high).text);
	AUTO_FREE char *verdict = memory_copy_string(verdict_names[change->verdict]);

	if (function->metric != comparison->metrics)
		words_append(&verdict, " (%s)", function->metric->name);
	if (strcmp(base_calls.text, new_calls.text) != 0)
		words_append(&calls, " → %s", new_calls.text);
	document_row(document, (struct datum[COUNT_OF(text_columns)]){
				       datum_text(function->name),
				       datum_number(change->typical[SIDE_BASE]),
				       datum_number(change->typical[SIDE_NEW]),
				       datum_text(estimate.text),
				       datum_text(isnan(change->estimate) ? NULL : interval),
				       datum_text(verdict),
				       datum_text(calls),
			       });
}

static void print_data(const struct compared_function *function, struct document *document)
{
	const struct change *change = &function->change;

	document_row(document, (struct datum[COUNT_OF(data_columns)]){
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
			       });
}

static void print_method(const struct comparison *comparison, struct document *document)
{
	double confidence = 100 * (1 - CHANGE_RISK);

	document_line(document,
		      "%s against %s" SUMMARY_SEPARATOR "%s in %s" SUMMARY_SEPARATOR
		      "%g%% confidence over %s",
		      words_count(comparison->run_counts[SIDE_BASE], "base run").text,
		      words_count(comparison->run_counts[SIDE_NEW], "new run").text,
		      comparison->metrics->name, unit_names[comparison->unit], confidence,
		      words_count(comparison->judged, "function").text);
	if (comparison->run_counts[SIDE_BASE] + comparison->run_counts[SIDE_NEW] <
	    CHANGE_LEAST_RUNS)
		document_line(
			document,
			"Too few runs to measure their noise, so %g%% is assumed and only a gross change shows. Record five a side.",
			100 * CHANGE_ASSUMED_NOISE);
	document_field(document, "metric", datum_text(comparison->metrics->name));
	document_field(document, "confidence", datum_number(confidence));
	document_field(document, "base_runs", datum_count(comparison->run_counts[SIDE_BASE]));
	document_field(document, "new_runs", datum_count(comparison->run_counts[SIDE_NEW]));
}

static void print_verdict_counts(const struct comparison *comparison, struct document *document)
{
	struct word_list counts = { 0 };

	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (comparison->verdict_counts[verdict])
			word_list_add(&counts, "%s %s",
				      words_number(comparison->verdict_counts[verdict]).text,
				      verdict_names[verdict]);

	AUTO_FREE char *text = word_list_take(&counts);

	document_line(document, "%s", *text ? text : "no function was called");
}

void diff_view_print(const struct comparison *comparison, size_t top, struct document *document)
{
	bool is_text = document->format == &format_text;
	size_t count = comparison->functions.items.count;
	size_t shown = top && top < count ? top : count;

	print_method(comparison, document);
	document_begin_table(document, is_text ? TABLE("functions", text_columns)
					       : TABLE("functions", data_columns));
	for (size_t i = 0; i < shown; i++) {
		if (is_text)
			print_text(comparison, comparison->functions.items.items[i], document);
		else
			print_data(comparison->functions.items.items[i], document);
	}
	document_end_table(document);
	if (shown < count)
		document_line(document, "%s not shown",
			      words_count(count - shown, "more row").text);
	print_verdict_counts(comparison, document);
}
