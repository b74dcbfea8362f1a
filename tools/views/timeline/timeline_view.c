#include "views/timeline/timeline_view.h"
#include "base/now.h"
#include "base/parallel.h"
#include "base/wall_time.h"
#include "table/bar.h"
#include "table/numbers.h"
#include "views/report/labelled_table.h"
#include "views/timeline/stretches.h"

#define AUTO_INTERVALS CLEANUP(timeline_deinit)

/* What the figures take, with their gaps, but without the start and the bars. */
#define FIGURES_WIDTH 49
#define MARKS_WIDTH 3
#define CALLS_WIDTH 10
#define NARROWEST_BARS 9
#define WIDEST_BARS 42
#define MEDIAN_BAR_SHARE (2.0 / 3)

/* Seconds since the start say little once a run is this long. */
#define WALL_CLOCK_FROM_NS 3600e9
#define DAY_NS (24 * 3600e9)
#define WALL_DIGITS 2

static const struct column text_columns[] = {
	COLUMN("start", "START", STYLE_PLAIN, 0),   COLUMN("calls", "CALLS", STYLE_AMOUNT, 3),
	COLUMN("rate", "CALLS/S", STYLE_AMOUNT, 0), COLUMN("p50", "P50", STYLE_DURATION, 0),
	COLUMN("p50_bar", "", STYLE_TEXT, 0),	    COLUMN("step", "", STYLE_PLAIN, 2),
	COLUMN("p99", "P99", STYLE_DURATION, 0),    COLUMN("p99_bar", "", STYLE_TEXT, 1),
	COLUMN("max", "MAX", STYLE_DURATION, 0),
};

static struct words start_words(const struct profile *profile, double ns)
{
	struct time_span window = profile_window(profile);
	int64_t wall_ns = run_wall_ns(&profile->runs.items[0], ns);

	if (!profile->options.shows_wall_clock && window.to_ns < WALL_CLOCK_FROM_NS)
		return window_seconds(ns);
	return window.to_ns - window.from_ns < DAY_NS ? wall_time_clock(wall_ns, WALL_DIGITS)
						      : wall_time_dated(wall_ns, 0);
}

static struct datum quantile(const struct interval *interval, double share,
			     const struct figures *figures)
{
	struct datum datum = datum_number(interval_quantile(interval, share));

	if (datum.kind == DATUM_NONE)
		return datum;
	if (figures_cannot_resolve(figures, datum.number))
		datum.mark = MARK_UNRESOLVED;
	else if (figures->is_estimate)
		datum.mark = MARK_ESTIMATE;
	return datum;
}

static double rate_of(const struct interval *interval)
{
	return (double)interval->calls * NS_PER_SECOND /
	       (interval->span.to_ns - interval->span.from_ns);
}

static double bar_scale(const interval_array *stretches, double share)
{
	double longest = 0;

	ARRAY_EACH(stretch, stretches)
		longest = fmax(longest, interval_quantile(stretch, share));
	return longest;
}

static double bars_width(const struct document *document, size_t start_width, bool has_marks)
{
	double room = (double)document->width - FIGURES_WIDTH - (double)start_width -
		      (has_marks ? MARKS_WIDTH : 0);

	if (!document->width)
		return WIDEST_BARS;
	return fmin(fmax(room > WIDEST_BARS / 2.0 + CALLS_WIDTH ? room - CALLS_WIDTH : room,
			 NARROWEST_BARS),
		    WIDEST_BARS);
}

static struct words factor_words(double factor)
{
	return words_format("%.*f", factor < 9.95, factor);
}

static struct words step_words(struct step step)
{
	if (!step.before)
		return (struct words){ 0 };
	return step.factor > 1 ? words_format("x%s", factor_words(step.factor).text)
			       : words_format("/%s", factor_words(1 / step.factor).text);
}

static void draw(const struct profile *profile, const interval_array *stretches,
		 const struct figures *figures, struct document *document)
{
	double width = bars_width(document,
				  strlen(start_words(profile, profile_window(profile).to_ns).text),
				  figures->is_estimate);
	double median_width = floor(MEDIAN_BAR_SHARE * width);
	double p50_scale = bar_scale(stretches, 0.5);
	double p99_scale = bar_scale(stretches, 0.99);

	document_begin_table(document, TABLE("intervals", text_columns));
	for (size_t i = 0; i < stretches->count; i++) {
		const struct interval *stretch = &stretches->items[i];
		struct bar p50 = bar_of(interval_quantile(stretch, 0.5) / p50_scale, median_width);
		struct bar p99 =
			bar_of(interval_quantile(stretch, 0.99) / p99_scale, width - median_width);
		struct words start = start_words(profile, stretch->span.from_ns);
		struct words step = step_words(step_at(stretches, i, figures));

		document_row(document, (struct datum[COUNT_OF(text_columns)]){
					       datum_text(start.text),
					       datum_count(stretch->calls),
					       datum_number(rate_of(stretch)),
					       quantile(stretch, 0.5, figures),
					       datum_text(p50.text),
					       datum_text(step.text),
					       quantile(stretch, 0.99, figures),
					       datum_text(p99.text),
					       quantile(stretch, 1, figures),
				       });
	}
	document_end_table(document);
}

static struct words median_words(const struct interval *interval, enum unit unit)
{
	struct datum median = datum_number(interval_quantile(interval, 0.5));

	return number_styled(&median, STYLE_DURATION, unit);
}

static void tell_largest_step(const struct profile *profile, const interval_array *stretches,
			      const struct figures *figures, struct document *document)
{
	const struct interval *after = NULL;
	struct step largest = { 0 };

	for (size_t i = 0; i < stretches->count; i++) {
		struct step step = step_at(stretches, i, figures);

		if (step.weight > largest.weight) {
			largest = step;
			after = &stretches->items[i];
		}
	}
	if (!after)
		return;

	int64_t wall_ns = run_wall_ns(&profile->runs.items[0], after->span.from_ns);

	document_line(document, "%s times %s from %s (%s): p50 went from %s to %s",
		      factor_words(fmax(largest.factor, 1 / largest.factor)).text,
		      largest.factor > 1 ? "slower" : "faster",
		      window_seconds(after->span.from_ns).text,
		      wall_time_dated(wall_ns, WALL_DIGITS).text,
		      median_words(largest.before, document->unit).text,
		      median_words(after, document->unit).text);
}

static void tell_of_pauses(const struct profile *profile, struct document *document)
{
	ARRAY_EACH(run, &profile->runs) {
		if (window_may_hold_pause(run)) {
			document_paragraph(document);
			document_line(
				document,
				"Recording was paused for some of this time. Calls that began then are unknown, so CALLS/S may be too low.");
			return;
		}
	}
}

void timeline_view_draw(const struct row_view *view, size_t line_limit, struct document *document)
{
	ARRAY_EACH(row, &view->rows) {
		const struct figures *figures = &(*row)->figures;
		AUTO_INTERVALS interval_array intervals = { 0 };
		AUTO_INTERVALS interval_array stretches = { 0 };

		timeline_divide(view->profile, *row, &intervals);
		stretches_join(&intervals, figures, line_limit, &stretches);
		row_view_print_title(view, *row, document);
		tell_largest_step(view->profile, &stretches, figures, document);
		draw(view->profile, &stretches, figures, document);
	}
	if (view->rows_left_out)
		document_line(document, "%s not shown; choose with -e or --top",
			      words_count(view->rows_left_out, "more timeline").text);
	if (view->rows.count)
		tell_of_pauses(view->profile, document);
}

static const struct column plot_columns[] = {
	COLUMN("start", "START", STYLE_PLAIN, 0), COLUMN("length_ns", "LENGTH", STYLE_NS, 0),
	COLUMN("calls", "CALLS", STYLE_COUNT, 0), COLUMN("rate", "CALLS/S", STYLE_AMOUNT, 0),
	COLUMN("p50", "P50", STYLE_DURATION, 0),  COLUMN("p99", "P99", STYLE_DURATION, 0),
	COLUMN("max", "MAX", STYLE_DURATION, 0),
};

void timeline_view_plot(const struct profile *profile, const struct row *row, size_t stretch_limit,
			struct document *document)
{
	AUTO_INTERVALS interval_array intervals = { 0 };
	AUTO_INTERVALS interval_array stretches = { 0 };

	timeline_divide(profile, row, &intervals);
	stretches_join(&intervals, &row->figures, stretch_limit, &stretches);
	tell_largest_step(profile, &stretches, &row->figures, document);
	document_begin_table(document, TABLE("stretches", plot_columns));
	ARRAY_EACH(stretch, &stretches) {
		struct words start = start_words(profile, stretch->span.from_ns);

		document_row(document,
			     (struct datum[COUNT_OF(plot_columns)]){
				     datum_text(start.text),
				     datum_number(stretch->span.to_ns - stretch->span.from_ns),
				     datum_count(stretch->calls),
				     datum_number(rate_of(stretch)),
				     quantile(stretch, 0.5, &row->figures),
				     quantile(stretch, 0.99, &row->figures),
				     quantile(stretch, 1, &row->figures),
			     });
	}
	document_end_table(document);
}

static const struct column interval_columns[] = {
	{ .key = "start_ns" }, { .key = "end_ns" }, { .key = "start_time" },
	{ .key = "calls" },    { .key = "total" },  { .key = "p50" },
	{ .key = "p99" },      { .key = "max" },    { .key = "estimated" },
};

/* Dividing takes most of the time, so each core does that for some rows before they are printed. */
#define ROWS_PER_BATCH 32

struct batch {
	const struct row_view *view;
	size_t first;
	size_t count;
	interval_array intervals[ROWS_PER_BATCH];
};

static void *divide_batch(void *item)
{
	struct batch *batch = item;

	for (size_t i = 0; i < batch->count; i++)
		timeline_divide(batch->view->profile, batch->view->rows.items[batch->first + i],
				&batch->intervals[i]);
	return NULL;
}

typedef ARRAY(struct words) words_array;

/* All rows have the same intervals, and so share `start_times`. */
static void list_row(const struct profile *profile, const struct row *row,
		     const interval_array *intervals, words_array *start_times,
		     struct labelled_table *table)
{
	labelled_table_choose(table, row);
	for (size_t i = 0; i < intervals->count; i++) {
		const struct interval *interval = &intervals->items[i];

		if (i == start_times->count)
			ARRAY_ADD(start_times, wall_time_iso(run_wall_ns(&profile->runs.items[0],
									 interval->span.from_ns)));
		labelled_table_add(table, (struct datum[COUNT_OF(interval_columns)]){
						  datum_number(round(interval->span.from_ns)),
						  datum_number(round(interval->span.to_ns)),
						  datum_text(start_times->items[i].text),
						  datum_count(interval->calls),
						  datum_number(interval->total),
						  datum_number(interval_quantile(interval, 0.5)),
						  datum_number(interval_quantile(interval, 0.99)),
						  datum_number(interval_quantile(interval, 1)),
						  datum_boolean(row->figures.is_estimate),
					  });
	}
}

void timeline_view_list(const struct row_view *view, struct document *document)
{
	const size_t core_count = parallel_core_count();
	AUTO_ARRAY words_array start_times = { 0 };
	struct labelled_table table;

	labelled_table_begin(&table, view, TABLE("intervals", interval_columns), document);
	for (size_t next = 0; next < view->rows.count;) {
		AUTO_ARRAY ARRAY(struct batch) batches = { 0 };

		while (next < view->rows.count && batches.count < core_count) {
			size_t left = view->rows.count - next;
			size_t count = left < ROWS_PER_BATCH ? left : ROWS_PER_BATCH;

			ARRAY_ADD(&batches, (struct batch){ view, next, .count = count });
			next += count;
		}
		parallel_run(divide_batch, batches.items, batches.count, sizeof(*batches.items));
		ARRAY_EACH(batch, &batches) {
			for (size_t i = 0; i < batch->count; i++) {
				list_row(view->profile, view->rows.items[batch->first + i],
					 &batch->intervals[i], &start_times, &table);
				timeline_deinit(&batch->intervals[i]);
			}
		}
	}
	labelled_table_end(&table);
}
