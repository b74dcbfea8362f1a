/* A table with one row for each individual call. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_CALL_TABLE_H
#define TSCPROF_TOOLS_VIEWS_CALLS_CALL_TABLE_H

#include "base/words.h"
#include "table/document.h"
#include "views/calls/slowest.h"

enum call_order {
	SLOWEST_FIRST = 1 << 0,
	EARLIEST_FIRST = 1 << 1,
};

struct call_table {
	struct profile *profile;
	struct document *document;
	enum call_order order;
	ARRAY(struct column) columns;
	ARRAY(const struct call_column *) readers;
};

/* Its key is "calls". Rows name their sites, so binaries are opened. */
void call_table_begin(struct call_table *table, struct profile *profile, enum call_order order,
		      struct document *document);

/* `times_median` is only for the slowest. */
void call_table_add(struct call_table *table, const struct call *call, double times_median);

/* Adds to the profile's warnings if a binary could not be used. */
void call_table_end(struct call_table *table);

/* What a column's function is given. */
struct call_cell {
	const struct call_table *table;
	const struct call *call;
	const struct place *place;
	double times_median;
	char **buffer; /* for text from the heap that the function makes up */
};

struct call_column {
	struct column column;
	struct datum (*read)(const struct call_cell *cell);
	unsigned in_text; /* the orders that have it, in text and in the other formats */
	unsigned in_data;
	bool (*is_of_interest)(const struct profile *profile); /* Optional; only text asks. */
};

#define MAX_CALL_COLUMNS 32

/* The last has no function. */
extern const struct call_column call_columns[MAX_CALL_COLUMNS];

#endif
