#include "annotate/view/hot_view.h"
#include "annotate/advice.h"
#include <math.h>

#define LEAST_SAMPLES 20
#define MOST_NAMED 5

static const struct column hot_columns[] = {
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),    COLUMN("object", "OBJECT", STYLE_TEXT, 1),
	COLUMN("samples", "SAMPLES", STYLE_COUNT, 0), COLUMN("percent", "%", STYLE_PERCENT, 0),
	COLUMN("calls", "CALLS", STYLE_COUNT, 0),
};

static const struct column untimed_columns[] = {
	COLUMN("name", "NOT TIMED", STYLE_TEXT, 0),
	COLUMN("object", "OBJECT", STYLE_TEXT, 1),
	COLUMN("percent", "%SAMPLES", STYLE_PERCENT, 0),
	COLUMN("note", "NOTE", STYLE_SENTENCE, 0),
};

static struct datum name_of(const struct hot_function *function, const struct document *document)
{
	if (function->name || !document->format->is_for_people)
		return datum_text(function->name);
	return datum_text(function->ranked->file ? "(unknown)" : "(generated code)");
}

static struct datum object_of(const struct hot_function *function, const struct document *document)
{
	const char *path = function->ranked->file ? function->ranked->file->path : NULL;

	return datum_text(path && document->format->is_for_people ? basename(path) : path);
}

void hot_print(const struct hot *hot, size_t top, struct document *document)
{
	AUTO_FREE char *line =
		memory_format("%s of %s, in user mode", words_count(hot->samples, "sample").text,
			      hot->set.events[0]);

	if (hot->own_samples)
		words_append(&line, "; %s more in tscprof's own code",
			     words_number(hot->own_samples).text);
	document_line(document, "%s", line);
	document_field(document, "event", datum_text(hot->set.events[0]));
	document_field(document, "all_samples", datum_count(hot->samples));
	document_field(document, "profiler_samples", datum_count(hot->own_samples));
	document_begin_table(document, TABLE("functions", hot_columns));
	for (size_t i = 0; i < hot->functions.count && (!top || i < top); i++) {
		const struct hot_function *function = &hot->functions.items[i];

		document_row(document,
			     (struct datum[COUNT_OF(hot_columns)]){
				     name_of(function, document),
				     object_of(function, document),
				     datum_count(function->ranked->samples.counts[0]),
				     datum_number(function->percent),
				     function->calls ? datum_count(function->calls) : DATUM_NULL,
			     });
	}
	document_end_table(document);
}

/* Without its symbols, the timed functions of a file cannot be told from the others. */
static bool is_untimed(const struct hot_function *function)
{
	return !function->calls && (!function->shares_file || function->ranked->file->binary);
}

/* NAN for several threads, since nothing tells how long each ran before and after its calls. */
static double percent_outside_calls(const struct profile *profile, bool *is_bound)
{
	double inside = 0;

	ARRAY_EACH(run, &profile->runs)
		if (run->tid_count > 1)
			return NAN;
	ROW_EACH(row, &profile->rows) {
		inside += fmax(row->statistics.self, 0);
		*is_bound |= figures_are_bounds(&row->figures);
	}
	return profile->active_time > 0 ? fmax(100 - 100 * inside / profile->active_time, 0) : NAN;
}

static void print_shares(const struct hot *hot, const struct profile *profile,
			 struct document *document)
{
	bool is_bound = false;
	double outside = percent_outside_calls(profile, &is_bound);
	double untimed = 0;
	double unknown = 0;
	AUTO_FREE char *line = NULL;

	ARRAY_EACH(function, &hot->functions) {
		if (is_untimed(function))
			untimed += function->percent;
		else if (!function->calls)
			unknown += function->percent;
	}
	/* "At least 0%" would say nothing. */
	if (is_bound ? outside >= 1 : !isnan(outside))
		words_append(&line, "%s%.0f%% of the run is outside any timed call; ",
			     is_bound ? "at least " : "", outside);
	words_append(&line, "%s%.0f%% of %s fell in functions that are not timed",
		     unknown >= HOT_NOTABLE_PERCENT ? "at least " : "", untimed,
		     words_count(hot->samples, "CPU sample").text);
	document_paragraph(document);
	document_line(document, "%s", line);
	document_field(document, "uncovered_percent", datum_number(outside));
	document_field(document, "untimed_samples_percent", datum_number(untimed));
}

/* Adds the function's pattern to the list if it can be timed. */
static void print_untimed(const struct hot_function *function, const struct profile *profile,
			  char **patterns, struct document *document)
{
	const char *obstacle = function->name ? advice_obstacle(function, profile) : NULL;
	AUTO_FREE char *pattern = function->name && !obstacle ? advice_pattern(function) : NULL;
	AUTO_FREE char *note = memory_copy_string(obstacle ?: "");

	if (function->shares_file)
		words_append(&note, "%smay run inside timed calls", *note ? "; " : "");
	if (pattern)
		words_append(patterns, "%s%s", *patterns ? "," : "", pattern);
	document_row(document, (struct datum[COUNT_OF(untimed_columns)]){
				       name_of(function, document),
				       object_of(function, document),
				       datum_number(function->percent),
				       datum_text(note),
			       });
}

/* A line that was broken to fit the terminal could not be pasted. */
static void print_command(const char *patterns, const struct hot *hot, struct document *document)
{
	AUTO_FREE char *command =
		advice_command(patterns, &hot->set.command, hot->set.attached_pid);
	size_t width = document->width;

	document->width = 0;
	document_line(document, "to time them: %s", command);
	document->width = width;
	document_field(document, "time_them", datum_text(command));
}

void hot_print_untimed(const struct hot *hot, const struct profile *profile,
		       struct document *document)
{
	AUTO_FREE char *patterns = NULL;
	size_t named = 0;

	if (hot->samples < LEAST_SAMPLES)
		return;
	print_shares(hot, profile, document);
	ARRAY_EACH(function, &hot->functions) {
		if (named == MOST_NAMED || function->percent < HOT_NOTABLE_PERCENT)
			break;
		if (!is_untimed(function))
			continue;
		if (!named++)
			document_begin_table(document, TABLE("untimed", untimed_columns));
		print_untimed(function, profile, &patterns, document);
	}
	if (named)
		document_end_table(document);
	if (patterns)
		print_command(patterns, hot, document);
}
