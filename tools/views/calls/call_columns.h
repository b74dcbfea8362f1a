/* What can be shown of one call. */
#ifndef TSCPROF_TOOLS_VIEWS_CALLS_CALL_COLUMNS_H
#define TSCPROF_TOOLS_VIEWS_CALLS_CALL_COLUMNS_H

#include "views/calls/call_table.h"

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
