/*
 * Folds raw events into a thread's results. The preload runs it on each full segment, and the
 * reader on whatever the rings still hold, so both arrive at the same figures.
 *
 * One thread at a time per fold. It calls nothing but its host, and a kill at any instruction
 * leaves a log from which the journal restores the last commit.
 */
#ifndef TSCPROF_SHARED_FOLD_FOLD_H
#define TSCPROF_SHARED_FOLD_FOLD_H

#include "shared/fold/word_table.h"
#include "shared/format/stream.h"
#include <stdbool.h>

struct fold_site {
	uint32_t definition; /* 0 if there is no such site, whose events are then ignored */
	uint32_t base_site;
	uint8_t flags; /* enum trace_site_flags */
	uint8_t definition_flags;
	bool has_tuples; /* The values of its calls are their keys. */
	bool has_no_entry_value;
};

/* One call, for hosts that want more than statistics. */
struct fold_call {
	uint64_t start_ticks;
	uint64_t raw_ticks; /* with the next, only if `kind` is CELL_LEAF or CELL_NET */
	uint64_t net_ticks;
	uint64_t value;
	uint32_t site;
	uint32_t stack; /* 0 if it has none */
	uint32_t depth; /* open calls around it */
	unsigned kind;	/* enum trace_cell_kind, up to CELL_LAST_CALL_KIND */
	unsigned cause; /* enum trace_cause, if `kind` is CELL_NO_ROOM */
	unsigned rarity;
	bool has_value;
	const uint64_t *readings;	 /* exit less entry, or NULL if set aside or not recorded */
	const struct trace_tuple *tuple; /* that `value` names. It is set only for on_call. */
	uint32_t nested_probes;		 /* calls inside it, at any depth */
	uint32_t child_calls;		 /* the timed ones directly inside it */
	uint64_t child_ticks;		 /* and their net time */
};

enum fold_room {
	ROOM_AMPLE,
	ROOM_TIGHT, /* New cells take wide buckets. */
	ROOM_NONE,  /* A call that needs a new path or cell goes on a cut path, too. */
};

struct fold_budget {
	uint64_t last_block; /* of the results, as far as they are counted */
	uint64_t bytes;
	enum fold_room room;
};

struct fold;

struct fold_host {
	struct store *store;
	const struct trace_header *header; /* for the time axis; NULL if none is wanted */
	struct scratch_allocator scratch;
	struct fold_site (*describe_site)(struct fold *fold, uint32_t site);
	/* Optional, as a pair. The process's `thread_count`, and a request to set SITE_MIGRATES. */
	uint64_t (*count_threads)(struct fold *fold);
	void (*mark_migrating)(struct fold *fold, uint32_t site);
	/* Optional. Called as each call ends; the fold is slower with it. */
	void (*on_call)(struct fold *fold, const struct fold_call *call);
	/* Optional. A call ran for this long with no timed call and no look inside. */
	void (*on_long_call)(struct fold *fold, uint32_t site, uint64_t ticks);
	/* Optional. The function's slowest calls are all there, and none is shorter than this. */
	void (*on_slow_floor)(struct fold *fold, uint32_t site, uint64_t ticks);
	/* Optional. How the thread's results may grow, now that they take so many bytes. */
	enum fold_room (*find_room)(struct fold *fold, uint64_t bytes);
	/* Needed only with a deadline. */
	uint64_t (*read_clock)(void);
	bool only_reports; /* With on_call: timed calls go into no cell. */
	uint32_t reading_count;
};

/* See long_calls.h. */
struct long_calls {
	struct scratch_array offsets;
	uint32_t used;
	uint32_t thinned_at; /* when this many are used */
	uint32_t sampled_slot;
	uint32_t doublings; /* of the time from which a call is noted */
	uint32_t window_calls;
	uint64_t window_start_ticks;
};

/* See inside.h. */
struct insides {
	struct scratch_array kept;
	const struct trace_event *segment; /* that is being folded */
	uint64_t thread_events;
	uint64_t least_ticks; /* Shorter calls are passed over for the rest of this fold. */
	uint64_t work;
};

#define HISTORY_SIZES 8

/* See history.h. */
struct fold_history {
	uint32_t epoch; /* its first moment */
	uint64_t epoch_end_ticks;
	uint64_t unused[HISTORY_SIZES]; /* lists of records, by size */
	uint64_t retired;		/* those that were still in use at this commit: */
	uint64_t retired_commits;
};

#define TUPLE_SIZES 7

/* See tuples.h. */
struct fold_tuples {
	struct scratch_array slots;
	struct word_table positions; /* of the slots, by key */
	uint32_t first_free[TUPLE_SIZES];
	uint32_t added;		      /* since the last sweep, */
	uint32_t visits;	      /* which made this many */
	struct scratch_array ballots; /* see costly.c */
};

#define FOLD_NO_DEADLINE 0

/* An array of frames that is being replaced by one of twice the size. */
struct fold_move {
	uint64_t to;	   /* 0 if none is */
	uint32_t progress; /* The new frames are backed, and then the old ones copied. */
	bool is_of_parked;
};

struct fold {
	const struct fold_host *host;
	void *context;			       /* the host's own */
	uint32_t outer_ticks_q16[OUTER_COUNT]; /* The host sets these, and may update them. */
	uint64_t long_ticks;		       /* And this: what counts as a long call. */
	/* And this. Soon after it, folding events or ending the thread pauses, until called again.
	 */
	uint64_t deadline_ticks;
	bool is_paused;

	struct trace_log *log;
	struct stream results;
	struct trace_fold_state state; /* the working copy, ahead of the log's */
	uint32_t committed_depth;      /* The last commit still counts this many frames as open. */
	uint32_t loose_count;
	uint32_t suspended_returns;
	bool has_migrants;
	bool thread_has_exited; /* The calls that it left open are then not in flight. */
	uint32_t unclocked_steps;
	uint32_t next_abandoned; /* of the parked frames, while the thread is being ended */
	struct fold_move move;

	uint64_t last_look; /* on the net clock */
	uint64_t last_ticks;
	uint64_t noted_overhead_q16; /* The thread's record has the profiler's time up to here. */

	/* These index the current thread's results, and can be rebuilt from them. */
	struct word_table index;
	struct word_table shortcuts;
	struct word_table places;
	struct word_table histories;
	struct fold_history history;
	struct scratch_array paths;
	struct scratch_array definitions;
	struct fold_budget budget;
	uint32_t marked_path; /* These three are explained in paths.c. */
	uint32_t first_cut_frame;
	bool has_noted_cuts;
	struct long_calls long_calls;
	struct insides insides;
	struct fold_tuples tuples;

	uint32_t *repeats; /* only inside fold_events(): by duration, and all 0 between uses */
};

/* Carries on from the log's last commit. A new log is zeroed. */
void fold_init(struct fold *fold, const struct fold_host *host, struct trace_log *log);
void fold_deinit(struct fold *fold);

/* Takes the offset of a struct trace_thread in the host's store. */
void fold_begin_thread(struct fold *fold, uint64_t thread);

/*
 * Counts the calls that are still open as unfinished, and keeps their entries as loose events.
 * Moves the counts of the log's countdowns into cells.
 */
void fold_end_thread(struct fold *fold);

/*
 * Folds slots [first, end) of the segment with this sequence number, and commits. Free slots and
 * NOTE_THREAD are passed over: a host that reads across threads stops at each such note. Any
 * bytes are safe as events. Returns the number of events that had no stamp. If it has paused, the
 * state's `slot` says where.
 */
uint32_t fold_events(struct fold *fold, uint64_t sequence, const struct trace_event *events,
		     uint32_t first, uint32_t end);

/* Keeps an event that has no partner on this thread, as part of a step. Fails without room. */
bool fold_keep_loose(struct fold *fold, const struct trace_frame *frame,
		     enum trace_loose_kind kind);

/* A call from this site has returned on another thread. The host must have mark_migrating(). */
void fold_mark_migrating(struct fold *fold, uint32_t site);

/* For on_call: when the innermost stamped call around that one began, or 0 if there is none. */
uint64_t fold_parent_start_ticks(const struct fold *fold);

/* For on_call: the site of the innermost call around that one, or 0. */
uint32_t fold_parent_site(const struct fold *fold);

/* Call it when describe_site() has a new answer for a site. */
void fold_forget_sites(struct fold *fold);

/*
 * To carry on another log's fold in a new one, begin a thread, then hand over that log's paths in
 * order, its frames outermost first, its parked frames, and last its state. These check what they
 * are given, and return false if it is unsound or there is no room.
 */
bool fold_adopt_path(struct fold *fold, const struct trace_path *path);
bool fold_adopt_frame(struct fold *fold, const struct trace_frame *frame, bool parked);
void fold_adopt_state(struct fold *fold, const struct trace_fold_state *state);

/* To carry on a dead process's fold in its own log, pass each path of its last thread in order. */
bool fold_recall_path(struct fold *fold, const struct trace_path *path);

static inline struct fold_site fold_describe(struct fold *fold, uint32_t site)
{
	return fold->host->describe_site(fold, site);
}

static inline uint32_t fold_definition_at(struct fold *fold, uint32_t site)
{
	return fold_describe(fold, site).definition;
}

static inline size_t fold_inner_bytes(uint32_t reading_count)
{
	return sizeof(struct trace_inner) + reading_count * sizeof(uint64_t);
}

static inline size_t fold_frame_bytes(uint32_t reading_count)
{
	return sizeof(struct trace_frame) + reading_count * sizeof(uint64_t);
}

#endif
