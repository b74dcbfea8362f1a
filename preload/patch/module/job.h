/* The patching of one object. */
#ifndef TSCPROF_PATCH_MODULE_JOB_H
#define TSCPROF_PATCH_MODULE_JOB_H

#include "elf/object.h"
#include "patch/module/edits.h"
#include "patch/module/islands.h"
#include "patch/module/module.h"
#include "patch/module/ranges.h"

/* The cause of these lies in the process, and not in the function. */
#define REFUSAL_NO_MEMORY "there was no memory to patch it"
#define REFUSAL_NO_STUB "too many functions are wrapped"
#define REFUSAL_FORBIDDEN "the kernel does not let this process change its code"
#define REFUSAL_CHANGED "its code has been changed already, perhaps by a debugger's breakpoint"
#define REFUSAL_RUNNING "another thread may be running its first instructions"
#define REFUSAL_NO_ISLAND "no memory is free within reach of its code"

#define REFUSAL_LOOP "a loop branches back into its first bytes"
#define REFUSAL_OWN_CONVENTION "it has a calling convention of its own"

struct job {
	const struct patch_request *request;
	struct object object;
	struct ranges ranges;
	struct islands islands;
	struct patch_memory cells;
	struct edits *edits;
	bool describes_functions;
};

/* Returns the next target after `previous` (NULL to begin) that is wanted and not refused. */
static inline struct patch_target *job_next_open(const struct job *job,
						 struct patch_target *previous)
{
	struct patch_target *end = job->request->targets + job->request->target_count;

	for (struct patch_target *at = previous ? previous + 1 : job->request->targets; at < end;
	     at++)
		if (at->is_wanted && !at->refusal)
			return at;
	return NULL;
}

static inline size_t job_count_open(const struct job *job)
{
	size_t count = 0;

	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		count++;
	return count;
}

/* ---- What each CPU provides ---- */

/* How far from the code its islands may lie. */
extern const size_t cpu_reach_bytes;

/* Flags for mprotect that the loader would have given the object's code, where the CPU has them. */
int cpu_code_guards(const struct object *object);

/* Whether this code is a landing pad and nops, as -fpatchable-function-entry writes them. */
bool cpu_is_entry_padding(uintptr_t start, uintptr_t end);

/* Adds edits for each open target, or refuses it. Returns a refusal that holds for all, or NULL. */
const char *cpu_redirect(struct job *job);

#endif
