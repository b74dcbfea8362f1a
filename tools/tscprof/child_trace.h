/* The trace that the launcher's child left, which need not have the name that was asked for. */
#ifndef TSCPROF_TOOLS_TSCPROF_CHILD_TRACE_H
#define TSCPROF_TOOLS_TSCPROF_CHILD_TRACE_H

#include "base/array.h"
#include "base/error.h"
#include "shared/settings/rank.h"

struct child_run {
	const char *output; /* the setting */
	struct rank rank;
	pid_t pid;
	uint64_t start_ns; /* CLOCK_MONOTONIC_RAW, like the next */
	uint64_t end_ns;
	uint64_t start_realtime_ns;
	int wait_status;
	uint64_t cpu_ns; /* with that of the descendants that it waited for */
};

/* The caller frees the path. The first looks only at the names that a run gives its trace. */
char *child_trace_find_in_place(const struct child_run *ran);
struct error *child_trace_find(const struct child_run *ran, char **path);

/*
 * Writes the trace of a child that nothing was preloaded into: what ran, for how long, and no
 * calls. `run_flags` says why. An earlier trace is set aside, as the preload would.
 */
struct error *child_trace_create(const struct child_run *ran, char *const *command,
				 uint32_t run_flags, char **path);

/* If the child launched a parallel job, adds its ranks' traces. The caller frees the paths. */
void child_trace_find_ranks(const struct child_run *ran, string_array *paths);

/* Writes into the trace how the child ended. */
struct error *child_trace_store_ending(const struct child_run *ran, const char *path);

/* Gives a daemon that was forked just before the child ended a moment to enter the trace. */
void child_trace_await_newcomers(const char *path);

#endif
