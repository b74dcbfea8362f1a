/*
 * One thread's counters. No descriptor stays open: an event lives for as long as its mapping, which
 * neither a fork nor an exec passes on.
 */
#ifndef TSCPROF_COUNTERS_COUNTERS_H
#define TSCPROF_COUNTERS_COUNTERS_H

#include "shared/cpu/counter_page.h"
#include "shared/format/trace_format.h"

#define MAX_READINGS (TRACE_MAX_COUNTERS + 1)

/* How an event is read. Readings are numbered in this order. */
enum counter_source {
	SOURCE_ACCOUNT, /* by getrusage() or the thread's clock */
	SOURCE_HITS,	/* by the number of samples, of which each occurrence leaves one */
	SOURCE_GROUP,	/* from the PMU, together with the others of its kind */
	SOURCE_COUNT
};

/* All zeros is closed. */
struct counters {
	bool is_open;
	uint8_t ends[SOURCE_COUNT]; /* one past each source's last reading */
	uint8_t accounts[TRACE_MAX_COUNTERS];
	uint32_t account_mask;
	uint32_t exclusions; /* changes with `excluded` */
	counter_page *pages[TRACE_MAX_COUNTERS];
	/* Where only the kernel may read the PMU: a page fault here has it sample the group. */
	char *doorbell;
	counter_page *doorbell_page;
	uint64_t excluded[MAX_READINGS]; /* what the profiler's own detours have counted */
};

static inline bool counters_have_pages(const struct counters *counters)
{
	return counters->ends[SOURCE_GROUP] > counters->ends[SOURCE_ACCOUNT];
}

/* The header's `reading_count`, where a probe can have it cheaply. */
extern uint32_t reading_count __attribute__((visibility("hidden")));

/* ---- Opening. Use these only inside a critical section. ---- */

enum counter_source counter_source(const struct trace_counter *counter);

/* Opens for the calling thread those that have no error. Returns 0, or -errno and the culprit. */
int counters_open(struct counters *counters, const struct trace_counter *list, uint32_t count,
		  uint32_t *culprit);

/* Any thread may close them once theirs has gone. */
void counters_close(struct counters *counters);

/* ---- Reading. For the counted thread, also in its signal handlers. ---- */

/* Readings are taken in opposite orders on the two sides, so that the finest lie innermost. */
enum call_side {
	BEFORE_CALL,
	AFTER_CALL,
};

/* Takes `reading_count` readings. Returns false if any could not be had. */
bool counters_read(const struct counters *counters, enum call_side side, uint64_t *readings);

/* The start of some work that is to be left out of all later readings. Such work may nest. */
struct counter_mark {
	bool is_set;
	uint64_t readings[MAX_READINGS];
};

void counters_mark(const struct counters *counters, struct counter_mark *mark);
void counters_exclude_since(struct counters *counters, const struct counter_mark *mark);

#endif
