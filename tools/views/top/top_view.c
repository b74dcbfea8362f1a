#include "views/top/top_view.h"
#include "base/now.h"
#include "profile/open_call.h"
#include "views/calls/overdue_lines.h"
#include "views/report/summary.h"
#include "views/top/screen.h"

static const struct watch *watch_of(const struct row_cell *cell)
{
	return (const struct watch *)cell->argument;
}

static struct datum rate(const struct row_cell *cell)
{
	return datum_number((double)cell->row->figures.calls * NS_PER_SECOND /
			    watch_of(cell)->interval_ns);
}

static struct datum end_time(const struct row_cell *cell)
{
	return datum_number(watch_of(cell)->end_ns);
}

static struct datum length(const struct row_cell *cell)
{
	return datum_number(watch_of(cell)->interval_ns);
}

static void insert_column(struct row_view *view, size_t index, struct row_column column)
{
	ARRAY_ADD(&view->columns, column);
	memmove(&view->columns.items[index + 1], &view->columns.items[index],
		(view->columns.count - index - 1) * sizeof(column));
	view->columns.items[index] = column;
}

static struct error *make_view(struct row_view *view, const struct watch *watch,
			       struct view_options options, bool is_text)
{
	if (options.sort && !strcasecmp(options.sort + (*options.sort == '-'), "rate"))
		options.sort = *options.sort == '-' ? "-calls" : "calls";

	struct error *error = row_view_init(view, watch->latest, &options, is_text);

	if (error)
		return error;
	insert_column(view, 1,
		      (struct row_column){ COLUMN("rate", "CALLS/S", STYLE_AMOUNT, 0), rate,
					   .argument = (uintptr_t)watch });
	if (is_text)
		return NULL;
	insert_column(view, 0,
		      (struct row_column){
			      { .key = "interval_ns" }, length, .argument = (uintptr_t)watch });
	insert_column(view, 0,
		      (struct row_column){
			      { .key = "time_ns" }, end_time, .argument = (uintptr_t)watch });
	return NULL;
}

static void print_state(const struct watch *watch, const char *keys, struct document *document)
{
	AUTO_FREE char *run_line = summary_run_line(watch->latest);
	AUTO_FREE char *line = NULL;

	if (watch->is_since_start)
		words_append(&line, "since the start");
	else if (watch->interval_ns >= 1)
		words_append(&line, "the last %s", words_duration(watch->interval_ns).text);
	else
		words_append(&line, "nothing recorded");
	words_append(&line, SUMMARY_SEPARATOR "%s", unit_names[document->unit]);
	if (watch->is_paused && watch->is_live)
		words_append(&line, SUMMARY_SEPARATOR "paused until `tscprof resume`");
	if (keys)
		words_append(&line, SUMMARY_SEPARATOR "%s", keys);
	document_line(document, "%s", run_line);
	document_line(document, "%s", line);
	document_field(document, "live", datum_boolean(watch->is_live));
	document_field(document, "paused", datum_boolean(watch->is_paused));
	document_field(document, "interval_ns", datum_number(watch->interval_ns));
}

static const char *describe_no_rows(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		ARRAY_EACH(open, &run->open_calls)
			if (open->call.site->definition->is_selected)
				return "no call returned; `tscreport open` lists those in flight";
	return profile_unseen_time(profile) ? "no calls seen" : "no calls";
}

static struct error *print(const struct watch *watch, const struct row_view *view, const char *keys,
			   size_t warning_count, struct document *document)
{
	print_state(watch, keys, document);
	overdue_print(watch->latest, document);
	row_view_print(view, document);
	if (!view->rows.count && profile_unseen_time(watch->latest))
		document_line(document, "%s; any that began %s is unknown",
			      describe_no_rows(watch->latest), profile_unseen_time(watch->latest));
	else if (!view->rows.count)
		document_line(document, "%s", describe_no_rows(watch->latest));
	return document_end(document, watch->latest->warnings.items, warning_count);
}

struct error *top_view_print(const struct watch *watch, struct view_options options,
			     const struct format *format, bool is_first)
{
	AUTO_ROW_VIEW struct row_view view = { 0 };
	struct error *error = make_view(&view, watch, options, format == &format_text);
	struct format continued = *format;
	struct document document;

	if (error)
		return error;
	continued.begin_table = NULL;
	if (format == &format_text && !is_first)
		putchar('\n');
	document_begin(&document, format == &format_csv && !is_first ? &continued : format, stdout,
		       watch->latest->unit);
	return print(watch, &view, NULL,
		     is_first || !watch->is_live || format == &format_json
			     ? watch->latest->warnings.count
			     : 0,
		     &document);
}

/* Returns the number of lines through `lines`. The caller frees the text. */
static struct error *render(const struct watch *watch, struct view_options options,
			    const char *keys, char **text, size_t *lines)
{
	AUTO_ROW_VIEW struct row_view view = { 0 };
	struct error *error = make_view(&view, watch, options, true);
	struct document document;
	size_t bytes;

	if (error)
		return error;
	document_begin(&document, &format_text, stdout, watch->latest->unit);
	document.stream = memory_check(open_memstream(text, &bytes));
	error = print(watch, &view, keys, watch->latest->warnings.count, &document);
	fclose(document.stream);
	*lines = 0;
	for (size_t i = 0; i < bytes; i++)
		*lines += (*text)[i] == '\n';
	return error;
}

struct error *top_view_show(const struct watch *watch, struct view_options options,
			    const char *keys)
{
	size_t height = screen_height();

	if (!options.top || options.top > height)
		options.top = height;
	/* Rows give way to the warnings, but never below half of the screen. */
	for (;; options.top--) {
		AUTO_FREE char *text = NULL;
		size_t lines;
		struct error *error = render(watch, options, keys, &text, &lines);

		if (error)
			return error;
		if (lines <= height || options.top <= height / 2 + 1) {
			screen_show(text);
			return NULL;
		}
	}
}
