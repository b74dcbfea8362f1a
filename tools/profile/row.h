/* A row of a report: a function, or those of its calls that share a caller, thread or value. */
#ifndef TSCPROF_TOOLS_PROFILE_ROW_H
#define TSCPROF_TOOLS_PROFILE_ROW_H

#include "profile/call.h"
#include "profile/figures.h"
#include "trace/history.h"

/* What tells one function's rows apart. Its meaning is the split's, and all zeros is "none". */
struct part {
	const void *subject;
	int64_t number;
	uint64_t kind;
};

#define MAX_SPLIT_KEYS 4

/* One part for each key of --by. For a row of the call tree, see tree_parts(). */
struct parts {
	struct part of[MAX_SPLIT_KEYS];
};

/* How a row's total varies over the runs. A run without the function has a total of 0. */
struct spread {
	double min;
	double max;
	double sum;
	uint32_t min_run; /* indices of the profile's runs */
	uint32_t max_run;
	uint32_t first_run; /* The row is in every run from this one, */
	uint32_t end_run;   /* up to this one, which lacks it. */
};

/* When some of a row's calls ended, and what the tally made of them. */
struct timeline_part {
	const struct run *run;
	struct series series;
	double call_weight; /* These two give its shares of the row's calls and of its total. */
	double time_weight;
	/* From ticks to the unit. If it is 0, these are no durations, and the rest means nothing.
	 */
	double scale;
	double probe_ticks;
	double weight;		/* the calls that each stands for, */
	uint64_t one_off_ticks; /* unless it took this long */
};

struct row {
	const struct function *function;
	struct parts parts;

	const struct definition *definition; /* one of those that were called */
	struct figures figures;
	struct spread spread;
	ARRAY(struct call) slowest; /* if asked for: up to TRACE_SLOW_CALLS, the slowest first */
	ARRAY(struct timeline_part) timeline; /* if asked for */
	struct statistics statistics;	      /* once the table is finished */
};

/* All zeros is empty. Rows never move. */
struct row_table {
	struct intern_table rows;
};

static inline size_t row_table_count(const struct row_table *table)
{
	return table->rows.items.count;
}

static inline struct row *row_table_at(const struct row_table *table, size_t index)
{
	return table->rows.items.items[index];
}

/* Declares `row`, which points at each row in turn. */
#define ROW_EACH(row, table) INTERN_EACH(struct row, row, &(table)->rows)

void row_table_deinit(struct row_table *table);

/* Makes the row if it is new. */
struct row *row_table_get(struct row_table *table, const struct definition *definition,
			  const struct parts *parts);

/* Says that the table holds just this run, which starts each row's spread. */
void row_table_end_run(struct row_table *table, uint32_t run);

/* Empties `from`, whose runs must all come after those of `into`. */
void row_table_merge(struct row_table *into, struct row_table *from);
void row_merge(struct row *into, struct row *from);
/* The same for a row that is needed again. It may be finished. */
void row_add(struct row *into, const struct row *from);

void row_table_finish(struct row_table *table, uint32_t run_count);

void row_offer_slow_call(struct row *row, const struct call *call);
/* Sorts the calls that were offered, and drops all but the slowest. */
void row_keep_slowest(struct row *row);

#endif
