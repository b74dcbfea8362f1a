/*
 * The statistics of every thread of a trace, complete: what the recorder folded, what its rings
 * still held, and calls that returned on another thread. The spool is never read.
 */
#ifndef TSCPROF_TOOLS_TRACE_RESULTS_H
#define TSCPROF_TOOLS_TRACE_RESULTS_H

#include "shared/format/event.h"
#include "trace/snapshot.h"

/* Every path, site and function that these records name exists, except a slow call's path. */
struct thread_results {
	uint64_t offset;
	struct trace_thread record; /* A NUL ends its name. */
	struct catalog *catalog;
	uint32_t reading_count;
	bool has_log;				/* Nobody has ended it, so the reader did. */
	bool may_change;			/* The trace is live. */
	ARRAY(const struct trace_path *) paths; /* Path 1 comes first. */
	ARRAY(struct trace_cell *) cells;
	ARRAY(struct trace_history *) histories; /* Their paths and entries are unchecked. */
	ARRAY(const struct trace_slow *) slow_calls;
	ARRAY(const struct trace_inside *)
	insides; /* Only the site of the call itself is checked. */
	ARRAY(const struct trace_inner *) long_calls; /* unchecked, and only for the fold */
	ARRAY(const struct trace_tuple *) tuples;
	struct map tuples_by_key;
	ARRAY(struct trace_loose *) loose_events; /* An entry with a pairing of 0 found its exit. */
};

struct results {
	const struct trace_header *header;
	ARRAY(struct thread_results *) threads;
	uint64_t lost_calls; /* for which a fold found no room */
	extent_array memory; /* that the records lie in */
};

void results_read(struct trace *trace, struct results *results);
void results_deinit(struct results *results);

bool results_have_site(const struct thread_results *thread, uint32_t number);

/* Returns NULL if the thread has none with this key. */
static inline const struct trace_tuple *results_tuple(const struct thread_results *thread,
						      uint64_t key)
{
	return key ? map_get_pointer(&thread->tuples_by_key, key) : NULL;
}

/* Returns an enum trace_path_kind. The empty path counts as a call's. */
static inline unsigned results_path_kind(const struct thread_results *thread, uint32_t path)
{
	return path ? thread->paths.items[path - 1]->record.flags : PATH_CALL;
}

static inline uint32_t results_without_value(const struct thread_results *thread, uint32_t path)
{
	return path_is_value(results_path_kind(thread, path))
		       ? thread->paths.items[path - 1]->record.id
		       : path;
}

/* The number of the stack that a cell's path names, which may not exist; or 0. */
static inline uint64_t results_stack(const struct thread_results *thread, uint32_t path)
{
	path = results_without_value(thread, path);
	return results_path_kind(thread, path) == PATH_STACK
		       ? thread->paths.items[path - 1]->subject
		       : 0;
}

/* The path of open calls that a cell's path stands for: without its stack and its value. */
static inline uint32_t results_call_path(const struct thread_results *thread, uint32_t path)
{
	path = results_without_value(thread, path);
	return results_path_kind(thread, path) == PATH_STACK
		       ? thread->paths.items[path - 1]->record.id
		       : path;
}

/* The definition of the innermost open call on a cell's path, or 0. */
static inline uint32_t results_enclosing(const struct thread_results *thread, uint32_t path)
{
	path = results_call_path(thread, path);
	if (results_path_kind(thread, path) == PATH_CUT_AGAIN)
		path = thread->paths.items[path - 1]->record.id;
	return path ? thread->paths.items[path - 1]->subject : 0;
}

static inline uint64_t results_slow_stack(const struct trace_slow *slow)
{
	return record_bytes(&slow->record) >= sizeof(*slow) ? slow->stack : 0;
}

#endif
