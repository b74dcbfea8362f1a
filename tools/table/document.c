#include "table/document.h"
#include "shared/text/text.h"
#include "table/escape.h"
#include <errno.h>

#include <sys/ioctl.h>

bool warnings_are_dropped;

static const struct format *const formats[] = { &format_text, &format_json, &format_csv };

const struct format *format_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (!strcasecmp(formats[i]->name, name))
			return formats[i];
	return NULL;
}

static size_t terminal_width(FILE *stream)
{
	const char *columns = getenv("COLUMNS");
	struct winsize size;
	uint64_t width;

	if (columns && text_read_number(columns, 10, &width) && width)
		return width;
	return ioctl(fileno(stream), TIOCGWINSZ, &size) ? 0 : size.ws_col;
}

static bool takes_colour(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

void document_begin(struct document *document, const struct format *format, FILE *stream,
		    enum unit unit)
{
	*document = (struct document){
		.format = format,
		.stream = stream,
		.unit = unit,
		.width = terminal_width(stream),
		.has_colour = takes_colour(stream),
	};
	if (format->begin)
		format->begin(document);
}

void document_line(struct document *document, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = memory_vformat(format, arguments);
	va_end(arguments);
	if (document->format->line)
		document->format->line(document, text);
}

void document_field(struct document *document, const char *key, struct datum datum)
{
	if (document->format->field)
		document->format->field(document, key, datum);
}

void document_begin_table(struct document *document, struct table table)
{
	document->table = table;
	if (document->format->begin_table)
		document->format->begin_table(document);
}

void document_row(struct document *document, const struct datum *data)
{
	if (document->format->row)
		document->format->row(document, data);
}

void document_end_table(struct document *document)
{
	if (document->format->end_table)
		document->format->end_table(document);
}

struct error *document_end(struct document *document, char *const *warnings, size_t count)
{
	if (warnings_are_dropped)
		count = 0;
	if (document->format->end)
		document->format->end(document, warnings, count);
	else
		print_warnings(warnings, count);
	if (fflush(document->stream) || ferror(document->stream))
		return error_from_errno(errno, "cannot write the report");
	return NULL;
}

void print_warnings(char *const *warnings, size_t count)
{
	for (size_t i = 0; i < count && !warnings_are_dropped; i++)
		print_diagnostic("warning", warnings[i]);
}

void print_diagnostic(const char *kind, const char *message)
{
	AUTO_FREE char *escaped = escape_for_terminal(message);

	fprintf(stderr, "%s: %s%s%s\n", program_invocation_short_name, kind ? kind : "",
		kind ? ": " : "", escaped);
}
