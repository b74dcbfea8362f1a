/* Fits a table to a terminal: long names give way first, then the least needed columns. */
#include "table/text_parts.h"

/* Without a terminal nothing is cut, but one long name should not push every row aside. */
#define WIDEST_PADDING 64
#define COMFORTABLE_TEXT_WIDTH 24
#define NARROWEST_TEXT_WIDTH 8

static size_t total_width(const struct table *table, const size_t *widths, size_t text_limit)
{
	size_t total = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		bool is_cut = table->columns[i].style == STYLE_TEXT && widths[i] > text_limit;

		if (widths[i])
			total += (total ? TEXT_COLUMN_GAP : 0) + (is_cut ? text_limit : widths[i]);
	}
	return total;
}

static bool drop_a_column(const struct table *table, size_t *widths)
{
	size_t *victim = NULL;
	unsigned highest = 1;

	for (size_t i = 0; i < table->column_count; i++) {
		if (widths[i] && table->columns[i].dispensability >= highest) {
			highest = table->columns[i].dispensability;
			victim = &widths[i];
		}
	}
	if (victim)
		*victim = 0;
	return victim;
}

void text_fit_columns(const struct table *table, size_t terminal_width, size_t *widths)
{
	size_t text_limit = WIDEST_PADDING;

	if (terminal_width) {
		while (total_width(table, widths, COMFORTABLE_TEXT_WIDTH) > terminal_width &&
		       drop_a_column(table, widths))
			;
		text_limit = total_width(table, widths, SIZE_MAX);
		while (text_limit > NARROWEST_TEXT_WIDTH &&
		       total_width(table, widths, text_limit) > terminal_width)
			text_limit--;
	}
	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].style == STYLE_TEXT && widths[i] > text_limit)
			widths[i] = text_limit;
}
