/* The page's section that says who called each function. */
#include "export/html_page.h"
#include "load/load.h"

#define MAX_SITES 25

static const char *const column_keys[] = {
	"caller", "site", "calls", "total", "mean", "p99", "max"
};

static const struct row *row_at(const void *item)
{
	return *(const struct row *const *)item;
}

static int compare_rows(const void *left_item, const void *right_item)
{
	const struct row *left = row_at(left_item);
	const struct row *right = row_at(right_item);

	return COMPARE(left->function->number, right->function->number) ?:
	       COMPARE(fmax(right->statistics.total, 0), fmax(left->statistics.total, 0)) ?:
			COMPARE(right->figures.calls, left->figures.calls);
}

/* `rows` are all of one function. */
static void add_function(struct html_page *page, const struct profile *by_site,
			 const struct row_column *const *columns, void *const *rows, size_t count)
{
	AUTO_FREE char *remark = memory_format("The %d costliest of %s.", MAX_SITES,
					       words_count(count, "site").text);
	struct datum data[COUNT_OF(column_keys)];
	struct words buffers[COUNT_OF(column_keys)];

	html_section_function(page, row_at(rows)->function, count > MAX_SITES ? remark : NULL);
	for (size_t row = 0; row < count && row < MAX_SITES; row++) {
		for (size_t i = 0; i < COUNT_OF(column_keys); i++)
			data[i] = row_column_read(columns[i], by_site, rows[row], &buffers[i]);
		html_section_row(page, data);
	}
}

static void add_section(struct html_page *page, struct profile *by_site)
{
	AUTO_ARRAY row_column_array known = { 0 };
	const struct row_column *chosen[COUNT_OF(column_keys)];
	struct column columns[COUNT_OF(column_keys)];
	size_t count = row_table_count(&by_site->rows);
	void **rows = by_site->rows.rows.items.items;

	row_columns_list(by_site, &known);
	for (size_t i = 0; i < COUNT_OF(column_keys); i++) {
		chosen[i] = row_columns_find(&known, column_keys[i]);
		columns[i] = chosen[i]->column;
	}
	ARRAY_SORT(&by_site->rows.rows.items, compare_rows);
	html_section_begin(page, "Call sites", columns, COUNT_OF(columns));
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count &&
		       row_at(rows + end)->function == row_at(rows + first)->function)
			end++;
		add_function(page, by_site, chosen, rows + first, end - first);
	}
	html_section_end(page);
}

static bool has_warning(const struct profile *profile, const char *wanted)
{
	ARRAY_EACH(warning, &profile->warnings)
		if (!strcmp(*warning, wanted))
			return true;
	return false;
}

struct error *html_add_sites(struct html_page *page)
{
	const struct export_job *job = page->job;
	struct profile_options options = job->options;
	AUTO_PROFILE struct profile *by_site = NULL;

	options.by = (struct split_keys){ { &split_by_site }, 1 };

	struct error *error = profile_load(job->traces, job->trace_count, &options, &by_site);

	if (error)
		return error;
	add_section(page, by_site);
	/* Only this profile has looked for the binaries. */
	ARRAY_EACH(warning, &by_site->warnings)
		if (!has_warning(page->profile, *warning))
			profile_warn(page->profile, "%s", *warning);
	return NULL;
}
