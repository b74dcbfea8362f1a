/* A process's place in a parallel job, from its launcher's variables, and its trace's name. */
#ifndef TSCPROF_RANK_H
#define TSCPROF_RANK_H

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

/* Where a rank or a pid goes to tell names apart: at the extension's dot, or else at the end. */
const char *rank_name_extension(const char *name);

#endif
