/*
 * One or more traces, merged: the model that every view works from.
 *
 *	profile -> runs -> processes, threads                 what ran (run.h)
 *	        -> registry -> functions, sites, paths       what was called (registry.h)
 *	        -> rows -> figures, statistics, slowest calls (row.h, figures.h)
 *	        -> tree -> nodes                              (tree.h)
 *	        -> warnings
 *
 * Durations are converted to one unit as each trace is read, so traces of any clocks can be mixed.
 * Memory goes to the result, not to the inputs. load/load.h makes a profile, and load/kept_calls.h
 * streams its individual calls.
 */
#ifndef TSCPROF_TOOLS_PROFILE_PROFILE_H
#define TSCPROF_TOOLS_PROFILE_PROFILE_H

#include "base/unit.h"
#include "base/words.h"
#include "profile/split.h"
#include "profile/tree.h"
#include "profile/window.h"

/* All zeros gives one row per function, in cycles. */
struct profile_options {
	enum unit unit; /* If a trace cannot give it, the profile takes the next, and warns. */
	bool is_raw;
	const struct selection *selection; /* must outlive the profile */
	struct split_keys by;
	size_t stack_depth; /* Stacks that agree this far share a row; 0 for all the way. */
	bool wants_tree;
	/*
	 * For exports. With a split, even calls whose path is unknown are in the tree, as
	 * outermost.
	 */
	const struct tree_split *tree_split;
	const struct selection *tree_selection; /* The tree leaves out all other functions. */
	bool wants_tree_stacks;			/* See tree.h. */
	bool wants_lines; /* Two calls that one function makes are told apart in stacks. */
	bool wants_slowest;
	bool wants_insides; /* of those */
	bool wants_timeline;
	struct window window;
	bool shows_wall_clock;
	bool omits_details; /* no columns of values and events, which may come and go */
	bool is_quiet;	    /* no progress line */
};

static inline bool profile_wants_stacks(const struct profile_options *options)
{
	return options->wants_tree_stacks || split_keys_have(&options->by, &split_by_stack);
}

struct profile {
	struct profile_options options;
	enum unit unit;
	ARRAY(struct run) runs; /* in the order given, without duplicates */
	struct registry registry;
	struct row_table rows; /* of the selected functions, in no order */
	struct tree tree;      /* if asked for */

	uint64_t start_realtime_ns; /* the zero of the time base */
	double active_time;	    /* what totals are shares of: over all runs, in the unit */
	uint64_t calls;		    /* of all functions */
	bool has_ranks;		    /* There are several runs, and each is a rank. */
	bool misses_calls;     /* The warnings name selected functions whose calls may be unseen. */
	string_array warnings; /* all that was missed or is doubtful, as plain sentences */
};

/* Accepts NULL. */
void profile_destroy(struct profile *profile);

static inline void profile_cleanup(struct profile **profile)
{
	profile_destroy(*profile);
}

#define AUTO_PROFILE CLEANUP(profile_cleanup)

static inline struct run *profile_run_of(struct profile *profile, const struct call *call)
{
	return &profile->runs.items[call->thread->process->run->index];
}

void profile_warn(struct profile *profile, const char *format, ...) PRINTF_LIKE(2);

/* Adds "LEAD: a, b and 3 more" unless the list is empty, and empties it. */
void profile_warn_of_list(struct profile *profile, const char *lead, struct word_list *list);

/* Whether some run is still going on. */
bool profile_is_live(const struct profile *profile);

/* As run_unseen_time(), for any of the runs. */
const char *profile_unseen_time(const struct profile *profile);

/* Whether a selected function was called at all, if not in the window. */
bool profile_has_selected_calls(const struct profile *profile);

/* From the earliest to the latest time that the runs' windows cover. */
struct time_span profile_window(const struct profile *profile);

static inline struct dated_span profile_dated_window(const struct profile *profile)
{
	return window_dated(profile_window(profile), &profile->runs.items[0]);
}

/* Exactly as it was given, by the clock of the run that ended last. */
struct time_span profile_window_asked(const struct profile *profile, const struct window *window);

/* From the start of the first run to the end of the last, whatever the window. */
struct dated_span profile_whole_span(const struct profile *profile);

/* Fails if a run does not say when its calls were made. */
struct error *profile_check_time_axis(const struct profile *profile);

/* Whether some calls were counted and not timed, by choice. */
bool profile_skips_calls(const struct profile *profile);

/* How many of the selected functions' calls those were. */
uint64_t profile_skipped_calls(const struct profile *profile);

#endif
