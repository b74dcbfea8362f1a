/* A table's columns and data, apart from any format. */
#ifndef TSCPROF_TOOLS_TABLE_TABLE_H
#define TSCPROF_TOOLS_TABLE_TABLE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How text shows a column's numbers. JSON and CSV have them plain. */
enum style {
	STYLE_TEXT,	/* aligned left, and shortened if the terminal is narrow */
	STYLE_DATA,	/* the same, but with more room, and never abbreviated like a name */
	STYLE_SENTENCE, /* for the last column: never cut, and below its row if it does not fit */
	STYLE_LINES,	/* for a list: each item on a line of its own, below the row */
	STYLE_PLAIN,	/* 12345, for ids */
	STYLE_COUNT,	/* 12,345 */
	STYLE_AMOUNT,	/* 12,345 or 433.1M */
	STYLE_DURATION, /* the same, in the document's unit */
	STYLE_MEAN,	/* a duration whose fraction means something */
	STYLE_NS,	/* a time, whatever the document's unit */
	STYLE_PERCENT,	/* 69.4 */
	STYLE_RATIO,	/* 0.125 */
};

struct column {
	const char *key; /* its name in JSON, CSV and options */
	const char *heading;
	enum style style;
	/* In a narrow terminal, the columns with the highest go first. Those with 0 stay. */
	unsigned dispensability;
	const char *group; /* JSON puts all with the same one in an object of that name. */
};

#define COLUMN(key, heading, style, dispensability)       \
	{                                                 \
		key, heading, style, dispensability, NULL \
	}

struct table {
	const char *key; /* its name in JSON */
	const struct column *columns;
	size_t column_count;
	bool is_vertical; /* Text shows each row as a list of headings and values. */
};

/* For columns in an array of fixed size. */
#define TABLE(key, columns) \
	((struct table){ key, columns, sizeof(columns) / sizeof(*(columns)), false })

enum datum_kind {
	DATUM_NONE,
	DATUM_TEXT,
	DATUM_INTEGER,
	DATUM_UNSIGNED,
	DATUM_NUMBER,
	DATUM_BOOLEAN,
	DATUM_FIELDS,	    /* an object in JSON, and text in the other formats */
	DATUM_LIST,	    /* an array in JSON, and "a < b < c" in the other formats */
	DATUM_LIST_DETAILS, /* the same, of the items' details */
	DATUM_ROWS,	    /* a table within a row, which only JSON can have */
};

#define MARK_UNRESOLVED '~'
#define MARK_ESTIMATE '*'
#define MARK_BOUND '<'
#define MARK_LOWER_BOUND '>'

struct fields;
struct rows;

struct list_item {
	const struct list_item *next;
	const char *text;
	const char *detail; /* may be NULL */
	bool is_minor;	    /* Text leaves it out, */
	bool ends_major;    /* and all that follows one of these. */
};

/* Takes any item or NULL, and returns the first from there on that text shows. */
static inline const struct list_item *list_major_from(const struct list_item *item)
{
	while (item && item->is_minor)
		item = item->next;
	return item;
}

static inline const struct list_item *list_next_major(const struct list_item *item)
{
	return item->ends_major ? NULL : list_major_from(item->next);
}

struct datum {
	enum datum_kind kind;
	char mark; /* Text puts it before the number. */
	union {
		const char *text; /* unescaped; it need last only while its row is being added */
		int64_t integer;
		uint64_t count;
		double number;
		bool boolean;
		const struct fields *fields;
		const struct list_item *list;
		const struct rows *rows;
	};
};

struct field {
	const char *key;
	struct datum datum;
};

struct fields {
	const char *text; /* may be NULL */
	size_t count;
	struct field items[];
};

struct rows {
	struct table table;
	const struct datum *data; /* row after row */
	size_t count;
};

#define DATUM_NULL ((struct datum){ .kind = DATUM_NONE })

/* NULL gives no value. */
static inline struct datum datum_text(const char *text)
{
	return text ? (struct datum){ .kind = DATUM_TEXT, .text = text } : DATUM_NULL;
}

static inline struct datum datum_integer(int64_t integer)
{
	return (struct datum){ .kind = DATUM_INTEGER, .integer = integer };
}

static inline struct datum datum_count(uint64_t count)
{
	return (struct datum){ .kind = DATUM_UNSIGNED, .count = count };
}

/* NAN and infinity give no value. */
static inline struct datum datum_number(double number)
{
	return isfinite(number) ? (struct datum){ .kind = DATUM_NUMBER, .number = number }
				: DATUM_NULL;
}

static inline struct datum datum_boolean(bool boolean)
{
	return (struct datum){ .kind = DATUM_BOOLEAN, .boolean = boolean };
}

static inline struct datum datum_fields(const struct fields *fields)
{
	return (struct datum){ .kind = DATUM_FIELDS, .fields = fields };
}

/* NULL gives no value. */
static inline struct datum datum_list(const struct list_item *list, enum datum_kind kind)
{
	return list ? (struct datum){ .kind = kind, .list = list } : DATUM_NULL;
}

static inline bool datum_is_list(struct datum datum)
{
	return datum.kind == DATUM_LIST || datum.kind == DATUM_LIST_DETAILS;
}

/* May give NULL. */
static inline const char *list_item_text(const struct list_item *item, enum datum_kind kind)
{
	return kind == DATUM_LIST ? item->text : item->detail;
}

/* For the formats that have no objects. */
static inline struct datum datum_flat(struct datum datum)
{
	return datum.kind == DATUM_FIELDS ? datum_text(datum.fields->text) : datum;
}

static inline struct datum datum_rows(const struct rows *rows)
{
	return (struct datum){ .kind = DATUM_ROWS, .rows = rows };
}

/* Orders the data of one column from least to greatest, with no value before any other. */
int datum_compare(const struct datum *left, const struct datum *right);

#endif
