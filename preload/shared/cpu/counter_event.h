/*
 * The names of events:
 *
 *	cycles, page-faults, L1-dcache-load-misses, ...     as perf has them, in any case
 *	r1c0                                                a raw code of the core's PMU, in hex
 *	NAME@TYPE/CONFIG[/CONFIG1]                          any perf_event_attr, under any name
 *
 * Each may end in :u or :k, to count in user or kernel mode alone.
 */
#ifndef TSCPROF_SHARED_CPU_COUNTER_EVENT_H
#define TSCPROF_SHARED_CPU_COUNTER_EVENT_H

#include "shared/format/trace_format.h"
#include "shared/text/span.h"
#include <linux/perf_event.h>

#define COUNTER_CYCLES "cycles"
#define COUNTER_INSTRUCTIONS "instructions"
#define COUNTER_TASK_CLOCK "task-clock"

struct counter_event {
	const char *name;
	uint32_t type;
	uint64_t config;
	const char *alias; /* or NULL */
};

/* Ends with an entry that has no name. */
extern const struct counter_event counter_events[];

/*
 * `word` is followed by something other than a digit. A name that means nothing is kept, with the
 * error COUNTER_UNKNOWN_NAME.
 */
struct trace_counter counter_from_word(struct span word);

/* The known name that is a few slips from this one, or NULL. */
const char *counter_nearest_name(struct span word);

struct trace_counter counter_from_event(const struct counter_event *event);

/* Whether it takes one of the CPU's own counters. */
static inline bool counter_is_hardware(const struct trace_counter *counter)
{
	return counter->type == PERF_TYPE_HARDWARE || counter->type == PERF_TYPE_HW_CACHE ||
	       counter->type == PERF_TYPE_RAW;
}

#endif
