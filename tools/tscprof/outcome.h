/* The trace that the launcher's child left, which need not have the name that was asked for. */
#ifndef TSCPROF_LAUNCHER_OUTCOME_H
#define TSCPROF_LAUNCHER_OUTCOME_H

#include "base/error.h"
#include "shared/rank.h"

struct outcome {
	pid_t pid;
	uint64_t start_ns; /* CLOCK_MONOTONIC_RAW, like the next */
	uint64_t end_ns;
	int wait_status;
};

/* Finds the child's trace, and notes in it how the child ended. The caller frees the path. */
struct error *outcome_store(const struct outcome *outcome, const char *output,
			    const struct rank *rank, char **path);

#endif
