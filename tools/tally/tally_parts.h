/*
 * What the files behind tally.h share. A thread's cells are gathered into groups, the groups are
 * weighed and given their children's time, and then they are added to rows.
 */
#ifndef TSCPROF_TOOLS_TALLY_TALLY_PARTS_H
#define TSCPROF_TOOLS_TALLY_TALLY_PARTS_H

#include "tally/tally.h"
#include "tally/translation.h"
#include "trace/results.h"

/* No fold makes a longer path, and a damaged trace's should not take long. */
#define MAX_STEPS_WALKED 8192

/* The counter readings of a group's timed calls. */
struct group_counts {
	uint64_t calls;	      /* that have readings */
	double nested_probes; /* inside those */
	double ticks;	      /* that those took, as reported; NAN if unknown */
	double sums[TRACE_MAX_COUNTERS];
	uint64_t set_aside_calls;
	double set_aside_net_ticks;
	bool replaces_ticks;
};

/* A group's sampled calls that stand only for themselves. */
struct one_offs {
	uint64_t from_ticks; /* They are in the cells from this duration up; 0 if there are none. */
	uint64_t calls;
	double ticks;
};

/* A thread's calls from one site of the trace, with one path open and in one group of values. */
struct group {
	const struct site *site;
	const struct trace_site *record;
	uint32_t path;	    /* as in the cells' keys */
	uint32_t call_path; /* without the value */
	uint32_t own_path;  /* the one that these calls open; 0 if they never had children */
	uint32_t next;	    /* 1 + the index of the next group on the call path */

	uint64_t timed;
	uint64_t untimed[UNTIMED_KINDS];
	double ticks; /* of the timed calls, as reported */
	double net_ticks;
	double child_calls;
	double child_net_ticks;
	struct group_counts *counts; /* NULL unless events were counted */

	struct one_offs one_offs;
	double weight;	 /* the calls that each other timed one stands for */
	double returned; /* These two include the estimates for skipped calls. */
	double all_ticks;
	double children_ticks;

	bool is_recursive;	      /* Its function is already on the path. */
	double outermost_share;	      /* of its time, outside any returned call of its function */
	const struct path *enclosing; /* if a tree or the slowest calls are wanted */
	struct row *row;	      /* NULL unless its function is selected */
};

struct mean_ticks {
	double calls;
	double ticks;
};

/* What a function's timed calls took in the whole trace, for skipped calls with no timed twin. */
struct typical_call {
	struct mean_ticks sampled;
	struct mean_ticks first;
};

struct tally {
	const struct profile_options *options;
	struct translation translation;
	struct tables *tables;
	struct intern_table typical_calls;

	/* The rest describes the current thread. */
	const struct thread_results *results;
	const struct thread *thread;
	ARRAY(struct group) groups;
	struct map group_positions; /* from 1, by path and site */
	bool has_skipped_calls;
};

/* Returns NULL if no cell has this key's path and site. */
static inline struct group *tally_group(const struct tally *tally, uint64_t key)
{
	uint64_t position =
		map_get(&tally->group_positions, map_pair(cell_key_path(key), cell_key_site(key)));

	return position ? &tally->groups.items[position - 1] : NULL;
}

/* Whether the cell holds the durations to report. A parent's calls are in two kinds of cell. */
static inline bool tally_reports(const struct tally *tally, const struct trace_cell *cell)
{
	unsigned kind = cell_key_kind(cell->key);

	return kind == CELL_LEAF || kind == (tally->options->is_raw ? CELL_RAW : CELL_NET);
}

static inline double tally_cell_ticks(const struct tally *tally, const struct trace_cell *cell,
				      const struct trace_site *site)
{
	return (double)cell->sum -
	       (double)cell->count *
		       translation_probe_ticks(&tally->translation, site->record.flags);
}

static inline bool tally_is_one_off(const struct group *group, const struct trace_cell *cell)
{
	return group->one_offs.from_ticks && cell->min >= group->one_offs.from_ticks;
}

void tally_find_typical_calls(struct tally *tally, const struct results *results);
struct typical_call *tally_typical_call(struct tally *tally, const struct site *site);

/* Sets each group's `one_offs`, judging by its `weight` so far. */
void tally_find_one_offs(struct tally *tally);

/* Sets each group's `weight`, `returned` and `all_ticks`. */
void tally_weigh(struct tally *tally);

/* Sets each group's `own_path`, `children_ticks`, and what follows up to `enclosing`. */
void tally_nest(struct tally *tally);

/* For cells from CELL_SET_ASIDE on. */
void tally_gather_counts(struct group *group, const struct trace_cell *cell);

/* Where the run counted cycles, puts them in each group's `ticks`. It comes before the weighing. */
void tally_use_counted_cycles(struct tally *tally);

void tally_add_counts(const struct tally *tally, const struct group *group,
		      struct figures *figures);

void tally_add_to_rows(struct tally *tally);

/* Counts calls that have a function and nothing more. */
void tally_unlogged_calls(struct tally *tally, const struct catalog *catalog);

#endif
