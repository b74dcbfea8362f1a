#include "profile/counts.h"
#include "views/diff/diff_view.h"
#include "table/numbers.h"

/* Past this share, a percentage is harder to read than a factor. */
#define FACTOR_FROM 9.995

enum {
	BASE_COLUMN = 1,
	NEW_COLUMN
};

static const struct column usual_columns[] = {
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	COLUMN("base", "BASE", STYLE_MEAN, 3),
	COLUMN("new", "NEW", STYLE_MEAN, 2),
	COLUMN("change", "CHANGE", STYLE_PLAIN, 0),
	COLUMN("interval", "INTERVAL", STYLE_PLAIN, 1),
	COLUMN("verdict", "VERDICT", STYLE_PLAIN, 0),
	COLUMN("calls", "CALLS", STYLE_PLAIN, 2),
	COLUMN("counters", "", STYLE_SENTENCE, 0),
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

static void print_row(const struct comparison *comparison, const struct compared_function *function,
		      struct document *document)
{
	const struct change *change = &function->change;
	struct words estimate = change_words(change->estimate);
	struct words base_calls = calls_words(function->calls[SIDE_BASE]);
	struct words new_calls = calls_words(function->calls[SIDE_NEW]);
	AUTO_FREE char *calls = memory_copy_string(base_calls.text);
	AUTO_FREE char *interval = memory_format("%s..%s", change_words(change->low).text,
						 change_words(change->high).text);
	AUTO_FREE char *verdict = memory_copy_string(verdict_names[change->verdict]);
	AUTO_FREE char *counts = describe_counts(comparison, function);

	if (function->metric != comparison->metrics)
		words_append(&verdict, " (%s)", function->metric->name);
	if (strcmp(base_calls.text, new_calls.text) != 0)
		words_append(&calls, " → %s", new_calls.text);
	document_row(document, (struct datum[COUNT_OF(usual_columns)]){
				       datum_text(function->name),
				       datum_number(change->typical[SIDE_BASE]),
				       datum_number(change->typical[SIDE_NEW]),
				       datum_text(estimate.text),
				       datum_text(isnan(change->estimate) ? NULL : interval),
				       datum_text(verdict),
				       datum_text(calls),
				       datum_text(counts),
			       });
}

void diff_view_draw(const struct comparison *comparison, size_t rows, struct document *document)
{
	struct column columns[COUNT_OF(usual_columns)];

	memcpy(columns, usual_columns, sizeof(columns));
	if (comparison->metrics->kind == METRIC_EVENT)
		columns[BASE_COLUMN].style = columns[NEW_COLUMN].style =
			counts_event_is_time(comparison->metrics->name) ? STYLE_NS : STYLE_RATIO;
	document_begin_table(document, TABLE("functions", columns));
	for (size_t i = 0; i < rows; i++)
		print_row(comparison, comparison->functions.items.items[i], document);
	document_end_table(document);
}
