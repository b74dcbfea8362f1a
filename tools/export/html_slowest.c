/* The page's section of each function's slowest calls. */
#include "export/html_page.h"

#define MAX_CALLS 10
#define NS_PER_MS 1e6

static const struct column columns[] = {
	COLUMN("duration", "DURATION", STYLE_DURATION, 0),
	COLUMN("start_ms", "AT (MS)", STYLE_PERCENT, 0),
	COLUMN("value", "VALUE", STYLE_COUNT, 0),
	COLUMN("rank", "RANK", STYLE_PLAIN, 0),
	COLUMN("thread", "THREAD", STYLE_PLAIN, 0),
	COLUMN("site", "SITE", STYLE_TEXT, 0),
	COLUMN("inside", "INSIDE", STYLE_TEXT, 0),
};

static void add_call(struct html_page *page, const struct row *row, const struct call *call)
{
	int32_t rank = call->thread->process->run->rank;
	struct datum duration = datum_number(call->duration);

	if (figures_cannot_resolve(&row->figures, call->duration))
		duration.mark = MARK_UNRESOLVED;
	html_section_row(
		page,
		(struct datum[COUNT_OF(columns)]){
			duration,
			datum_number(call->start_ns / NS_PER_MS),
			call->has_value ? datum_integer(call->value) : DATUM_NULL,
			rank >= 0 ? datum_integer(rank) : DATUM_NULL,
			datum_count(call->thread->tid),
			datum_text(
				directory_place(&page->profile->directory, call->site)->location),
			datum_text(call->enclosing ? call->enclosing->function->name : NULL),
		});
}

struct error *html_add_slowest(struct html_page *page)
{
	const struct row_table *rows = &page->profile->rows;

	html_section_begin(page, "Slowest calls", columns, COUNT_OF(columns));
	for (size_t i = 0; i < row_table_count(rows); i++) {
		const struct row *row = row_table_at(rows, i);

		if (row->slowest.count)
			html_section_function(page, row->function, NULL);
		for (size_t call = 0; call < row->slowest.count && call < MAX_CALLS; call++)
			add_call(page, row, &row->slowest.items[call]);
	}
	html_section_end(page);
	return NULL;
}
