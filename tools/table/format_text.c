#include "symbols/abbreviate.h"
#include "table/document.h"
#include "table/escape.h"
#include "table/list.h"
#include "table/numbers.h"
#include <ctype.h>

#define ANSI_BOLD "\033[1m"
#define ANSI_YELLOW "\033[33m"
#define ANSI_RESET "\033[0m"

static inline void text_colour(const struct document *document, const char *sequence)
{
	if (document->has_colour)
		fputs(sequence, document->stream);
}

#define WARNING_LABEL "warning: "
#define HANGING_INDENT 2

static void text_begin_paragraph(struct document *document)
{
	if (document->has_text)
		fputc('\n', document->stream);
	document->has_text = true;
	document->after_table = false;
}

/* Prints escaped text from column `start`, broken at spaces to fit, and ends the line. */
static void text_wrap(const struct document *document, const char *escaped, size_t start,
		      size_t indent)
{
	size_t column = start;

	for (const char *at = escaped; *at;) {
		size_t spaces = strspn(at, " ");
		AUTO_FREE char *word = memory_copy_prefix(at + spaces, strcspn(at + spaces, " "));
		bool breaks = document->width && at != escaped &&
			      column + spaces + escaped_width(word) > document->width;
		size_t gap = breaks ? indent : spaces;

		if (breaks)
			column = 0;

		size_t room = document->width > column + gap ? document->width - column - gap : 0;
		AUTO_FREE char *fitted = escaped_shorten(word, room);

		fprintf(document->stream, "%s%*s%s", breaks ? "\n" : "", (int)gap, "", fitted);
		column += gap + escaped_width(fitted);
		at += spaces + strlen(word);
	}
	fputc('\n', document->stream);
}

static void line(struct document *document, const char *text)
{
	AUTO_FREE char *escaped = escape_for_terminal(text);

	if (document->after_table)
		text_begin_paragraph(document);
	document->has_text = true;
	text_wrap(document, escaped, 0, HANGING_INDENT);
}

static void end(struct document *document, char *const *warnings, size_t count)
{
	if (count)
		text_begin_paragraph(document);
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *escaped = escape_for_terminal(warnings[i]);

		text_colour(document, ANSI_YELLOW);
		fputs(WARNING_LABEL, document->stream);
		text_colour(document, ANSI_RESET);
		text_wrap(document, escaped, strlen(WARNING_LABEL), HANGING_INDENT);
	}
}

/* Fits a table to a terminal: long names give way first, then the least needed columns. */

/* Without a terminal nothing is cut, but one long name should not push every row aside. */
#define WIDEST_PADDING 64
#define COMFORTABLE_TEXT_WIDTH 24
#define NARROWEST_TEXT_WIDTH 8

#define DATA_WIDTHS_PER_TEXT 2

static bool is_text_column(const struct column *column)
{
	return column->style == STYLE_TEXT || column->style == STYLE_DATA;
}

static size_t limited_width(const struct column *column, size_t width, size_t text_limit)
{
	if (!is_text_column(column) || width <= text_limit)
		return width;
	if (column->style == STYLE_DATA)
		text_limit *= DATA_WIDTHS_PER_TEXT;
	return width < text_limit ? width : text_limit;
}

static size_t total_width(const struct table *table, const size_t *widths, size_t text_limit)
{
	size_t total = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		if (widths[i])
			total += (total ? TEXT_COLUMN_GAP : 0) +
				 limited_width(&table->columns[i], widths[i], text_limit);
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

/*
 * Takes each column's widest text, and narrows the columns until they fit. A width of 0 means that
 * the column is left out.
 */
static void text_fit_columns(const struct table *table, size_t terminal_width, size_t *widths)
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
		widths[i] = limited_width(&table->columns[i], widths[i], text_limit);
}

/* Tables for people. The first rows decide the widths, and the rest are streamed. */

#define HELD_ROWS 20000
#define SENTENCE_INDENT 4

struct text_table {
	string_array held; /* cell by cell, the headings first */
	size_t *widths;
	bool is_laid_out;
};

/* A tab before each item's detail, and a newline after it. Escaped text has neither. */
static char *lines_text(const struct list_item *list)
{
	char *text;
	size_t bytes;
	FILE *stream = memory_check(open_memstream(&text, &bytes));

	for (const struct list_item *item = list_major_from(list); item;
	     item = list_next_major(item)) {
		AUTO_FREE char *shorter = abbreviate(item->text, WITHOUT_TEMPLATE_ARGUMENTS);
		AUTO_FREE char *name = escape_for_terminal(shorter);
		AUTO_FREE char *detail = escape_for_terminal(item->detail ?: "");

		fprintf(stream, "%s\t%s\n", name, detail);
	}
	fclose(stream);
	return memory_check(text);
}

static char *cell_text(const struct document *document, size_t column, const struct datum *datum)
{
	if (document->table.columns[column].style == STYLE_LINES)
		return lines_text(datum_is_list(*datum) ? datum->list : NULL);
	if (datum_is_list(*datum)) {
		AUTO_FREE char *brief =
			datum->kind == DATUM_LIST ? list_brief(datum->list) : list_whole(*datum);

		return escape_for_terminal(brief);
	}
	if (datum_flat(*datum).kind == DATUM_TEXT)
		return escape_for_terminal(datum_flat(*datum).text);
	return memory_copy_string(
		number_styled(datum, document->table.columns[column].style, document->unit).text);
}

static void print_sentence(const struct document *document, const char *sentence, size_t printed,
			   size_t start)
{
	if (start < printed + TEXT_COLUMN_GAP)
		start = printed + TEXT_COLUMN_GAP;
	if (*sentence && document->width && start + escaped_width(sentence) > document->width) {
		fputc('\n', document->stream);
		printed = 0;
		start = SENTENCE_INDENT;
	}
	if (*sentence)
		fprintf(document->stream, "%*s", (int)(start - printed), "");
	text_wrap(document, sentence, start, start);
}

/* Turns a::b::f into …::f, as far as needed. What precedes the name, as in a tree, stays. */
static char *without_outer_scopes(const char *cell, size_t width)
{
	char *shorter = memory_copy_string(cell);
	const char *name = cell;

	while (*name && !isalpha((unsigned char)*name) && !strchr("_<(", *name))
		name++;
	for (const char *rest = name; escaped_width(shorter) > width && (rest = strstr(rest, "::"));
	     rest += strlen("::")) {
		free(shorter);
		shorter = memory_format("%.*s…%s", (int)(name - cell), cell, rest);
	}
	return shorter;
}

/* A width of 0 is no limit. */
static char *fit(const char *cell, size_t width, enum style style)
{
	if (!width || escaped_width(cell) <= width)
		return memory_copy_string(cell);
	if (style == STYLE_DATA)
		return escaped_shorten(cell, width);

	AUTO_FREE char *shorter = abbreviate(cell, WITHOUT_TEMPLATE_ARGUMENTS);

	if (escaped_width(shorter) > width) {
		free(shorter);
		shorter = abbreviate(cell, WITHOUT_ANY_ARGUMENTS);
	}

	AUTO_FREE char *shortest = without_outer_scopes(shorter, width);

	return escaped_shorten(shortest, width);
}

static void print_lines(const struct document *document, char *lines)
{
	while (*lines) {
		const char *name = strsep(&lines, "\t");
		const char *detail = strsep(&lines, "\n");
		size_t taken = SENTENCE_INDENT + TEXT_COLUMN_GAP + escaped_width(detail);
		size_t room = document->width > taken + COMFORTABLE_TEXT_WIDTH
				      ? document->width - taken
				      : COMFORTABLE_TEXT_WIDTH;
		AUTO_FREE char *fitted = fit(name, document->width ? room : 0, STYLE_TEXT);

		fprintf(document->stream, "%*s%s%*s%s\n", SENTENCE_INDENT, "", fitted,
			*detail ? TEXT_COLUMN_GAP : 0, "", detail);
	}
}

static void print_cells(const struct document *document, char *const *cells)
{
	const struct table *table = &document->table;
	size_t printed = 0;
	size_t start = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		size_t width = document->text_table->widths[i];
		bool is_text = is_text_column(&table->columns[i]);

		if (table->columns[i].style == STYLE_SENTENCE) {
			print_sentence(document, cells[i], printed, start);
			return;
		}
		if (!width)
			continue;

		AUTO_FREE char *fitted = fit(cells[i], is_text && document->width ? width : 0,
					     table->columns[i].style);
		size_t used = escaped_width(fitted);
		size_t at = is_text || used > width ? start : start + width - used;

		if (printed && at < printed + TEXT_COLUMN_GAP)
			at = printed + TEXT_COLUMN_GAP;
		if (used) {
			fprintf(document->stream, "%*s%s", (int)(at - printed), "", fitted);
			printed = at + used;
		}
		start += width + TEXT_COLUMN_GAP;
	}
	fputc('\n', document->stream);
}

static void print_row(const struct document *document, char *const *cells)
{
	print_cells(document, cells);
	for (size_t i = 0; i < document->table.column_count; i++)
		if (document->table.columns[i].style == STYLE_LINES)
			print_lines(document, cells[i]);
}

static void lay_out(struct document *document)
{
	struct text_table *text = document->text_table;
	size_t columns = document->table.column_count;

	for (size_t i = 0; i < text->held.count; i++) {
		enum style style = document->table.columns[i % columns].style;
		size_t width = style == STYLE_SENTENCE || style == STYLE_LINES
				       ? 0
				       : escaped_width(text->held.items[i]);

		if (width > text->widths[i % columns])
			text->widths[i % columns] = width;
	}
	text_fit_columns(&document->table, document->width, text->widths);
	text_begin_paragraph(document);
	text_colour(document, ANSI_BOLD);
	print_cells(document, text->held.items);
	text_colour(document, ANSI_RESET);
}

static void flush(struct document *document)
{
	struct text_table *text = document->text_table;
	size_t columns = document->table.column_count;

	if (!text->is_laid_out)
		lay_out(document);
	for (size_t i = text->is_laid_out ? 0 : columns; i < text->held.count; i += columns)
		print_row(document, &text->held.items[i]);
	ARRAY_EACH(cell, &text->held)
		free(*cell);
	text->held.count = 0;
	text->is_laid_out = true;
}

static void print_vertically(struct document *document, const struct datum *data)
{
	const struct table *table = &document->table;
	size_t width = 0;

	for (size_t i = 0; i < table->column_count; i++)
		if (strlen(table->columns[i].heading) + TEXT_COLUMN_GAP > width)
			width = strlen(table->columns[i].heading) + TEXT_COLUMN_GAP;
	text_begin_paragraph(document);
	for (size_t i = 0; i < table->column_count; i++) {
		if (data[i].kind == DATUM_NONE)
			continue;

		AUTO_FREE char *cell = cell_text(document, i, &data[i]);

		fprintf(document->stream, "%-*s", (int)width, table->columns[i].heading);
		text_wrap(document, cell, width, width);
	}
}

static void text_table_begin(struct document *document)
{
	const struct table *table = &document->table;
	struct text_table *text = memory_zeroed(1, sizeof(*text));

	text->widths = memory_zeroed(table->column_count, sizeof(*text->widths));
	for (size_t i = 0; i < table->column_count; i++)
		ARRAY_ADD(&text->held, escape_for_terminal(table->columns[i].heading));
	document->text_table = text;
}

static void text_table_row(struct document *document, const struct datum *data)
{
	struct text_table *text = document->text_table;
	size_t columns = document->table.column_count;

	if (document->table.is_vertical) {
		print_vertically(document, data);
		return;
	}
	for (size_t i = 0; i < columns; i++)
		ARRAY_ADD(&text->held, cell_text(document, i, &data[i]));
	if (text->is_laid_out || text->held.count > HELD_ROWS * columns)
		flush(document);
}

static void text_table_end(struct document *document)
{
	struct text_table *text = document->text_table;

	/* Headings with nothing under them are left out. */
	if (text->held.count > document->table.column_count)
		flush(document);
	strings_free(&text->held);
	free(text->widths);
	free(TAKE(document->text_table));
	document->after_table = true;
}

const struct format format_text = {
	.name = "text",
	.is_for_people = true,
	.line = line,
	.begin_table = text_table_begin,
	.row = text_table_row,
	.end_table = text_table_end,
	.end = end,
};
