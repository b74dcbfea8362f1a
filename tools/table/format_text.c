#include "table/escape.h"
#include "table/text_parts.h"

#define WARNING_LABEL "warning: "
#define HANGING_INDENT 2

void text_begin_paragraph(struct document *document)
{
	if (document->has_text)
		fputc('\n', document->stream);
	document->has_text = true;
	document->after_table = false;
}

void text_wrap(const struct document *document, const char *escaped, size_t start, size_t indent)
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

const struct format format_text = {
	.name = "text",
	.line = line,
	.begin_table = text_table_begin,
	.row = text_table_row,
	.end_table = text_table_end,
	.end = end,
};
