/*
 * Chooses the calls to time, in a thread whose calls are so dense that timing all would distort it.
 * The others are skipped: a countdown counts them, and nothing else happens.
 */
#ifndef TSCPROF_RECORD_PACING_H
#define TSCPROF_RECORD_PACING_H

#include "record/recorder.h"
#include "record/site.h"

enum pacing_verdict {
	PACING_SKIP, /* It has been counted. */
	PACING_TIME,
	PACING_LOOK, /* Time it, and first look up the stack. */
};

struct draw {
	uint8_t verdict;
	uint8_t flags; /* enum trace_draw */
};

static inline bool pacing_is_on(void)
{
	return current_recorder->countdown_shift;
}

/* Whether pacing_draw() may only be asked about calls from sites that say `may_skip`. */
static inline bool pacing_goes_by_site(const struct wrapper *wrapper)
{
	return wrapper->role == ROLE_TIMED_FROM_EXECUTABLE ||
	       wrapper->definition->timing == TIMING_PACED_BY_SITE;
}

/* These two are for a thread in which pacing is on, and are safe in its signal handlers. */
struct draw pacing_draw(struct wrapper *wrapper, uintptr_t stack_pointer);
struct trace_countdown *pacing_countdown(const struct definition *definition);

/* What a countdown stub compares with `watched_stack`, for a call with this stack pointer. */
static inline uint32_t pacing_watch_of(uintptr_t stack_pointer)
{
	return (uint32_t)stack_pointer - WORD_BYTES;
}

/* The wrapper of the function that begins here, if some thread has skipped calls to it. */
const struct wrapper *pacing_wrapper_at(uintptr_t address);

/*
 * For a function whose object has been unloaded, and for one that has come back. Its address may
 * change between the two. Both take LOCK_CATALOG.
 */
void pacing_withdraw(const struct definition *definition);
void pacing_restore(const struct definition *definition);

/* The rest is for inside a critical section. This one comes when a ring has been opened, */
void pacing_begin_thread(struct recorder *recorder);

/* Call it at each stop for as long as the pacer `is_due`. */
void pacing_switch_on(struct recorder *recorder);

/* this when a segment is full and its spell has ended, */
void pacing_consider(struct recorder *recorder);

/* and this from the fold. */
void pacing_saw_long_call(struct fold *fold, uint32_t site, uint64_t ticks);

#endif
