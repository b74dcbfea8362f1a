/* The page's section of each function's slowest calls. */
#include "export/html_page.h"
#include "views/calls/call_table.h"

#define MAX_CALLS 10

static const char *const column_keys[] = { "duration", "start", "value",    "rank",
					   "thread",   "site",	"enclosing" };

static const struct call_column *column_named(const char *key)
{
	const struct call_column *column = call_columns;

	while (strcmp(column->column.key, key))
		column++;
	return column;
}

static void add_call(struct html_page *page, const struct call *call)
{
	struct document text = { .format = &format_text };
	struct call_table as_text = { .profile = page->profile, .document = &text };
	struct call_cell cell = { .table = &as_text,
				  .call = call,
				  .place = registry_place(&page->profile->registry, call->site) };
	struct datum data[COUNT_OF(column_keys)];
	char *buffers[COUNT_OF(column_keys)] = { 0 };

	for (size_t i = 0; i < COUNT_OF(column_keys); i++) {
		cell.buffer = &buffers[i];
		data[i] = call->values && !strcmp(column_keys[i], "value")
				  ? datum_text(buffers[i] = call_text(call))
				  : column_named(column_keys[i])->read(&cell);
	}
	html_section_row(page, data);
	for (size_t i = 0; i < COUNT_OF(column_keys); i++)
		free(buffers[i]);
}

struct error *html_add_slowest(struct html_page *page)
{
	const struct row_table *rows = &page->profile->rows;
	struct column columns[COUNT_OF(column_keys)];

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		columns[i] = column_named(column_keys[i])->column;
	html_section_begin(page, "Slowest calls", columns, COUNT_OF(columns));
	ROW_EACH(row, rows) {
		if (row->slowest.count)
			html_section_function(page, row->function, NULL);
		for (size_t call = 0; call < row->slowest.count && call < MAX_CALLS; call++)
			add_call(page, &row->slowest.items[call]);
	}
	html_section_end(page);
	return NULL;
}
