/*
 * What a command prints, in whichever format was asked for:
 *
 *	document_begin, { document_line | document_field | table, rows, end }..., document_end
 *
 * Rows are streamed. Text is escaped here, so callers pass names and paths as they are.
 */
#ifndef TSCPROF_TOOLS_TABLE_DOCUMENT_H
#define TSCPROF_TOOLS_TABLE_DOCUMENT_H

#include "base/array.h"
#include "base/error.h"
#include "base/unit.h"
#include "table/json.h"
#include <string.h>

struct document;

/* A new format is one of these, and a row in document.c. Any function may be NULL. */
struct format {
	const char *name;
	bool is_for_people; /* It gets fewer columns than a program does, and more words. */
	void (*begin)(struct document *document);
	void (*line)(struct document *document, const char *text);
	void (*field)(struct document *document, const char *key, struct datum datum);
	void (*begin_table)(struct document *document);
	void (*row)(struct document *document, const struct datum *data);
	void (*end_table)(struct document *document);
	void (*end)(struct document *document, char *const *warnings, size_t count);
};

extern const struct format format_text;
extern const struct format format_json;
extern const struct format format_csv;

/* Returns NULL if there is none of that name. */
const struct format *format_named(const char *name);

/* The spaces between two columns of text. */
#define TEXT_COLUMN_GAP 2

struct text_table;

struct document {
	const struct format *format;
	FILE *stream;
	enum unit unit;
	size_t width; /* the terminal's; 0 for no limit */
	bool has_colour;

	/* The rest is the formats' own. */
	struct table table;
	struct json_writer json;
	struct text_table *text_table;
	bool has_text; /* so that what comes next needs a blank line */
	bool after_table;
};

void document_begin(struct document *document, const struct format *format, FILE *stream,
		    enum unit unit);

/* A sentence for people, which only text shows. */
void document_line(struct document *document, const char *format, ...) PRINTF_LIKE(2);

/* Leaves a blank line before the next line. */
static inline void document_paragraph(struct document *document)
{
	document->after_table = true;
}

/* A value for programs, which only JSON shows. */
void document_field(struct document *document, const char *key, struct datum datum);

/* The columns must last until the table's end. A CSV document should have just one table. */
void document_begin_table(struct document *document, struct table table);
void document_row(struct document *document, const struct datum *data);
void document_end_table(struct document *document);

/* Adds the warnings, on stderr if the format has no place for them. Fails if a write did. */
struct error *document_end(struct document *document, char *const *warnings, size_t count);

/* "tscreport: KIND: MESSAGE" on stderr, escaped. The kind may be NULL. */
void print_diagnostic(const char *kind, const char *message);

/* Set by -q, for every document of the process. */
extern bool warnings_are_dropped;

/* On stderr, unless they are dropped. */
void print_warnings(char *const *warnings, size_t count);

#endif
