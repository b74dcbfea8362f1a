/* What the files behind format_text share. */
#ifndef TSCPROF_TOOLS_TABLE_TEXT_PARTS_H
#define TSCPROF_TOOLS_TABLE_TEXT_PARTS_H

#include "table/document.h"

#define ANSI_BOLD "\033[1m"
#define ANSI_YELLOW "\033[33m"
#define ANSI_RESET "\033[0m"

static inline void text_colour(const struct document *document, const char *sequence)
{
	if (document->has_colour)
		fputs(sequence, document->stream);
}

/* Leaves a blank line after whatever came before. */
void text_begin_paragraph(struct document *document);

/* Prints escaped text from column `start`, broken at spaces to fit, and ends the line. */
void text_wrap(const struct document *document, const char *escaped, size_t start, size_t indent);

void text_table_begin(struct document *document);
void text_table_row(struct document *document, const struct datum *data);
void text_table_end(struct document *document);

#define TEXT_COLUMN_GAP 2

/*
 * Takes each column's widest text, and narrows the columns until they fit. A width of 0 means that
 * the column is left out.
 */
void text_fit_columns(const struct table *table, size_t terminal_width, size_t *widths);

#endif
