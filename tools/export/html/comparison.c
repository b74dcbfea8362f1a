#include "export/html/comparison.h"
#include "export/destination.h"
#include "export/html/page.h"
#include "table/escape.h"
#include "views/diff/diff_view.h"

#define MOST_NAME_WIDTH 60
/* The functions that changed come first. */
#define MOST_PLOTTED_FUNCTIONS 5000

struct compared_page {
	struct page page;
	const struct gate *gate;
	char *title;
	size_t top;
	int exit_status;
};

static void add_runs(struct document *document, const char *key, enum style style,
		     const observation_array sides[SIDE_COUNT])
{
	const struct column columns[] = { COLUMN("side", "", STYLE_PLAIN, 0),
					  COLUMN("value", "", style, 0) };

	document_begin_table(document, TABLE(key, columns));
	for (enum side side = 0; side < SIDE_COUNT; side++)
		ARRAY_EACH(run, &sides[side])
			document_row(document, (struct datum[]){ datum_count(side),
								 datum_number(run->value) });
	document_end_table(document);
}

/* A section for each function in turn, with a table for the figure that was judged. */
static void add_observations(struct page *page, const struct comparison *comparison)
{
	page_begin_chunk(page, "%s/runs", unit_names[comparison->unit]);
	for (size_t i = 0; i < comparison->functions.items.count && i < MOST_PLOTTED_FUNCTIONS;
	     i++) {
		const struct compared_function *function = comparison->functions.items.items[i];
		const struct metric *metric = function->metric;

		page_open_section(page, "function");
		add_runs(&page->document, metric->name, diff_view_style(metric),
			 function->runs[function->series]);
		/* The total is from timed calls, so it can contradict a verdict on other evidence.
		 */
		if (function->series < USUAL_METRIC_COUNT && strcmp(metric->name, "total") != 0)
			add_runs(&page->document, "total", STYLE_DURATION,
				 function->runs[SERIES_TOTAL]);
		page_close_section(page);
	}
	page_end_chunk(page, CHUNK_FIRST_SEEN);
}

static void add_subjects(struct page *page, const struct comparison *comparison, size_t top)
{
	page_begin_subjects(page);
	for (size_t i = 0; i < comparison->functions.items.count && (!top || i < top); i++) {
		const struct compared_function *function = comparison->functions.items.items[i];

		page_add_subject(page, function->name, function->is_region);
	}
	document_end_table(&page->document);
}

static void add_unit(struct compared_page *compared, const struct comparison *comparison)
{
	struct page *page = &compared->page;
	struct document *document = &page->document;

	document->unit = comparison->unit;
	page_begin_chunk(page, "%s", unit_names[comparison->unit]);
	document_field(document, "title", datum_text(compared->title));
	page_open_section(page, "facts");
	diff_view_print_counts(comparison, document);
	page_close_section(page);
	page_open_section(page, "heading");
	diff_view_print_heading(comparison, document);
	page_close_section(page);
	page_open_section(page, compared->gate->reasons.count ? "alarms" : "assurances");
	compared->exit_status = gate_print(compared->gate, document);
	page_close_section(page);
	page_add_lines(page, "warnings", &comparison->warnings);
	page_end_chunk(page, CHUNK_FIRST_SEEN);

	page_begin_chunk(page, "%s/all", unit_names[comparison->unit]);
	diff_view_print_tables(comparison, compared->top, document);
	add_subjects(page, comparison, compared->top);
	page_end_chunk(page, CHUNK_FIRST_SEEN);
	add_observations(page, comparison);
}

/* Each run has a rate of its own, so the runs are judged anew. The gate stays as it was. */
static struct error *add_other_unit(struct compared_page *compared, const struct comparison *asked,
				    enum unit unit)
{
	CLEANUP(comparison_deinit) struct comparison other = { 0 };

	if (unit == asked->unit || asked->metrics->kind == METRIC_EVENT)
		return NULL;
	comparison_init_like(&other, asked);
	other.options.unit = unit;

	struct error *error = comparison_run(&other);

	if (!error && other.unit == unit)
		add_unit(compared, &other);
	return error;
}

static char *short_name(const char *name)
{
	AUTO_FREE char *escaped = escape_for_terminal(name);

	return escaped_shorten(escaped, MOST_NAME_WIDTH);
}

struct error *html_print_comparison(const struct comparison *comparison, const struct gate *gate,
				    const char *const names[SIDE_COUNT], size_t top,
				    int *exit_status)
{
	AUTO_DESTINATION struct destination destination = { 0 };
	AUTO_FREE char *base = short_name(names[SIDE_BASE]);
	AUTO_FREE char *new = short_name(names[SIDE_NEW]);
	AUTO_FREE char *title = memory_format("%s → %s", base, new);
	struct compared_page compared = { .gate = gate, .title = title, .top = top };
	struct error *error = destination_open(&destination, NULL, false);

	if (error)
		return error;
	page_begin(&compared.page, destination.stream, "comparison", comparison->unit);
	add_unit(&compared, comparison);
	for (enum unit unit = UNIT_CYCLES; unit <= UNIT_NS && !error; unit++)
		error = add_other_unit(&compared, comparison, unit);
	page_end(&compared.page);
	*exit_status = compared.exit_status;
	print_warnings(comparison->warnings.items, comparison->warnings.count);
	ARRAY_EACH(reason, &gate->reasons)
		print_diagnostic("gate failed", *reason);
	return error ?: destination_commit(&destination);
}
