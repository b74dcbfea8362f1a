/* The columns that a profile's rows can show. */
#ifndef TSCPROF_TOOLS_VIEWS_REPORT_ROW_COLUMNS_H
#define TSCPROF_TOOLS_VIEWS_REPORT_ROW_COLUMNS_H

#include "base/words.h"
#include "profile/profile.h"
#include "table/table.h"

/* What a column's function is given. */
struct row_cell {
	const struct profile *profile;
	const struct row *row;
	const struct part *part; /* the one that the column describes, if any */
	size_t argument;	 /* the column's own */
	struct words *buffer;	 /* for text that the function makes up */
};

struct row_column {
	struct column column;
	struct datum (*read)(const struct row_cell *cell);
	size_t argument;
	struct datum (*read_for_people)(const struct row_cell *cell); /* Optional; for text. */
	size_t key;	     /* For a column of --by: the index of its part. */
	bool is_extra;	     /* Text shows it only when asked. */
	bool is_label;	     /* It tells rows apart, so it is always shown. */
	bool hides_if_empty; /* Text leaves it out if no row has a value. */
};

typedef ARRAY(struct row_column) row_column_array;

/* Every column that this profile has, in the usual order. One without runs has all there are. */
void row_columns_list(const struct profile *profile, row_column_array *columns);

/* Finds a column by key or heading, in any case. Returns NULL if there is none. */
const struct row_column *row_columns_find(const row_column_array *columns, const char *name);

static inline struct datum row_column_read(const struct row_column *column,
					   const struct profile *profile, const struct row *row,
					   struct words *buffer)
{
	return column->read(&(struct row_cell){ profile, row, &row->parts.of[column->key],
						column->argument, buffer });
}

/* Whether some calls with the row's values may be counted among the others. */
bool row_cell_is_lower_bound(const struct row_cell *cell);

/* A new family of columns is one such function, and a row in row_columns.c. */
void row_columns_add_split(const struct profile *profile, row_column_array *columns);
void row_columns_add_values(const struct profile *profile, row_column_array *columns);
void row_columns_add_counters(const struct profile *profile, row_column_array *columns);
void row_columns_add_ranks(const struct profile *profile, row_column_array *columns);

void row_columns_append(row_column_array *columns, const struct row_column *added, size_t count);

/* The value of --by. Returns NULL if there is no such split. */
const struct split *split_named(const char *name);

/* The names, for a message. The caller frees them. */
char *split_names(void);

#endif
