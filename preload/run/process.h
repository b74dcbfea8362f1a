/* This process's record in the trace. Use these only inside a critical section. */
#ifndef TSCPROF_RUN_PROCESS_H
#define TSCPROF_RUN_PROCESS_H

#include "shared/format/stream.h"
#include <stdbool.h>

struct launches;
struct merge_round;
struct recorder;

/* What a forked child must not inherit. It finds all this zeroed, even after a raw clone. */
struct process {
	bool is_set_up;
	bool is_forked;
	uint32_t pid;
	uint64_t reference;
	struct trace_process *record;
	struct stream catalog;
	uint64_t last_catalog_block;

	uint32_t failed_execs;
	struct launches *launches; /* under LOCK_CATALOG */
	struct merge_round *round; /* for the owner of the merge log */

	uint64_t next_cpu_ticks; /* See cpu_time_note_if_older(). */
	uint32_t slow_cpu_readings;

	/* These are for stacks.c. Threads race on them. */
	bool has_stack_allowance;
	uint32_t slow_exits;
	uint64_t stack_ticks;

	/* Under LOCK_LOGS. */
	struct recorder *recorders;
	struct recorder *next_to_check;
	struct recorder *spare_recorders;
	uint32_t spare_count;
};

/* Registers a newly executed program. Without `argv`, this process is to have no record. */
bool process_start(char *const *argv);

/* Registers a forked child at its first use. NULL if the trace had no room for it. */
struct process *process_current(void);

/* The same without registering, and so without a lock. */
struct process *process_if_registered(void);

/* Around a fork, in the parent. These two and the next are safe anywhere. */
void process_before_fork(void);
void process_after_fork(void);

/* False in an unregistered child whose parent has been merged, and its catalog freed. */
bool process_has_its_catalog(void);

/* For where the kernel does not wipe memory at a fork. */
void process_forget(void);

/* False in the child of a vfork, which borrows its parent's memory and record. */
bool process_is_own(const struct process *process);

void process_set_ending(struct process *process, enum trace_ending ending, int status);

/* The process still runs this program, so an exec that it began has failed. */
void process_withdraw_exec(void);

/* Whether a pid means to this registered process what it does to the other. */
bool process_shares_pids(const struct trace_process *other);
bool process_runs(const struct trace_header *header, const struct trace_process *process);

#endif
