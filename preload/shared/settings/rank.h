/* A process's place in a parallel job, from its launcher's variables, and its trace's name. */
#ifndef TSCPROF_SHARED_SETTINGS_RANK_H
#define TSCPROF_SHARED_SETTINGS_RANK_H

#include "shared/text/text.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANK_DEFAULT_TRACE "trace.bin"

struct rank {
	int32_t rank;	   /* -1 outside a launcher */
	int32_t count;	   /* 0 if unknown */
	uint64_t job_hash; /* 0 if unknown */
};

struct rank rank_detect(char *const *envp);

/*
 * Expands the `output` setting, which may be empty. Each rank gets a name of its own even where
 * the setting has no %r or %p. Returns false if the name does not fit.
 */
bool rank_trace_name(const char *output, const struct rank *rank, uint32_t pid, const char *host,
		     char *name, size_t capacity);

/* A run that cannot write its trace takes this name in $TMPDIR or one of these, with its pid. */
#define RANK_TEMPORARY_NAME "/tscprof.bin"
#define RANK_TEMPORARY_DIRECTORIES "/tmp", "/dev/shm"

#define RANK_OTHER_NAME_ATTEMPTS 100

/* For a run that finds its name taken: trace.PID.bin at attempt 1, then trace.PID-2.bin. */
void rank_add_other_name(struct text *text, const char *name, uint32_t pid, unsigned attempt);

#endif
