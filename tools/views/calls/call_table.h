/* A table with one row for each individual call. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_CALL_TABLE_H
#define TSCPROF_TOOLS_VIEWS_CALLS_CALL_TABLE_H

#include "base/words.h"
#include "diagnosis/overdue.h"
#include "profile/inside.h"
#include "table/document.h"

/* Each kind of table has its own columns. */
enum call_order {
	SLOWEST_FIRST = 1 << 0,
	EARLIEST_FIRST = 1 << 1,
	OLDEST_FIRST = 1 << 2,	/* of open calls */
	AS_TREE = 1 << 3,	/* of the calls inside a slow one */
	AS_FLAT_TREES = 1 << 4, /* the same for several */
	WITH_INSIDES = 1 << 5,	/* added to SLOWEST_FIRST */
};

struct call_table {
	struct profile *profile;
	struct document *document;
	enum call_order order;
	ARRAY(struct column) columns;
	ARRAY(const struct call_column *) readers;
	string_array texts; /* of the current row */
};

/* What a column's function is given. */
struct call_cell {
	const struct call *call;
	double times_median;		  /* among the slowest */
	const struct judged_call *judged; /* among open calls */

	/* These are for trees. */
	const struct inner_call *inner;
	const struct call *outermost;
	const char *label;
	bool is_rest; /* The row is for what is left out inside the call. */
	size_t place_in_list;
	const struct rows *inner_rows;
	const struct rows *sum_rows;

	/* The table sets these. */
	const struct call_table *table;
	const struct place *place;
	char **buffer; /* for text from the heap that the function makes up */
};

/* The function's name, with any tuple: open("/www/f3") = -1 ENOENT. The caller frees it. */
char *call_text(const struct call *call);

/* Rows name their sites, so binaries are opened. */
void call_table_begin(struct call_table *table, const char *key, struct profile *profile,
		      enum call_order order, struct document *document);
void call_table_add(struct call_table *table, struct call_cell cell);

/* Adds to the profile's warnings if a binary could not be used. */
void call_table_end(struct call_table *table);

/* For a table inside another's rows. The data last as long as `texts`. */
void call_table_init(struct call_table *table, struct profile *profile, enum call_order order,
		     struct document *document);
void call_table_read(const struct call_table *table, struct call_cell cell, struct datum *data,
		     string_array *texts);
void call_table_deinit(struct call_table *table);

/* For columns that serve many tables, each of which ends with document_end_table(). */
void call_table_drop(struct call_table *table, const char *key);
void call_table_open(const struct call_table *table, const char *key);

static inline void call_table_add_open(struct call_table *table, const struct judged_call *judged)
{
	call_table_add(table, (struct call_cell){ .call = &judged->open->call, .judged = judged });
}

struct call_column {
	struct column column;
	struct datum (*read)(const struct call_cell *cell);
	unsigned in_text; /* the orders that have it, in text and in the other formats */
	unsigned in_data;
	bool (*is_of_interest)(const struct profile *profile); /* Optional; only text asks. */
};

#define MAX_CALL_COLUMNS 40

/* The last has no function. */
extern const struct call_column call_columns[MAX_CALL_COLUMNS];

/* In seconds on the time base, or by the wall clock if the profile is to show that. */
struct words call_start_words(const struct profile *profile, const struct call *call);

#endif
