#include "views/diff/diff_view.h"
#include "base/words.h"
#include "views/report/summary.h"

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
	(is_text ? diff_view_draw : diff_view_list)(comparison, shown, document);
	if (shown < count)
		document_line(document, "%s not shown",
			      words_count(count - shown, "more row").text);
	print_verdict_counts(comparison, document);
}
