/* The run that this process belongs to. Set once, before any call is wrapped. */
#ifndef TSCPROF_RUN_RUN_H
#define TSCPROF_RUN_RUN_H

#include "shared/format/attachment.h"
#include "shared/select/pattern.h"

struct run {
	struct trace_header *header;
	struct pattern_list patterns;
	struct pattern_list stack_patterns;
	const char *args;	      /* as value_spec.h reads it */
	bool may_skip;		      /* Some calls may be counted and not timed. */
	bool began_here;	      /* This program is the run's first. */
	bool is_starting;	      /* The objects that came with the program are being bound. */
	bool is_attached;	      /* The process was running already. */
	bool is_attaching;	      /* The objects that it had by then are being bound. */
	const uint64_t *awaits_edits; /* as in struct attachment; NULL unless it is attached */
};

/*
 * True before the run is open, and again from a detach on. Whatever the program may still call then
 * asks this first.
 */
extern bool run_is_closed __attribute__((visibility("hidden")));

extern struct run run __attribute__((visibility("hidden")));

/* Points to the header's flag. The assembly probes read it too. */
extern const uint32_t *paused_flag __attribute__((visibility("hidden")));

/* Makes that pointer lead to PAUSED_FLAG_WARY, or back, unless the pause is for good. */
void run_set_wary(bool is_wary);

/* This process records no new call from now on, whatever the rest of the run does. */
void run_pause_for_good(void);

/*
 * Comes before any other system call, and makes only those that the loader made, until it knows
 * what seccomp filters this program has inherited. Returns false to record nothing.
 */
bool run_prepare(char **envp);

/* Joins the run that the environment names, or begins one. Returns false to record nothing. */
bool run_open(char **argv, char **envp);

/* Begins a run that is paused and has no process yet. Returns false after a complaint. */
bool run_begin_for_others(char **envp, struct attach_run *begun);

/* Joins such a run, and closes the descriptor of its working file. */
bool run_attach(int fd, char **argv);

static inline void run_count_loss(enum trace_loss loss, uint64_t count)
{
	__atomic_add_fetch(&run.header->losses[loss], count, __ATOMIC_RELAXED);
}

#endif
