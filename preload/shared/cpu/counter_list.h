/* The language of TSCPROF_COUNTERS: `topdown` and the names of counter_event.h. */
#ifndef TSCPROF_SHARED_CPU_COUNTER_LIST_H
#define TSCPROF_SHARED_CPU_COUNTER_LIST_H

#include "shared/cpu/counter_event.h"
#include "shared/cpu/cpu_model.h"

#define COUNTER_TOPDOWN "topdown"

struct counter_list {
	struct trace_counter counters[TRACE_MAX_COUNTERS];
	uint32_t count;
};

/* Words are separated by commas or white space. Returns an empty one at the end. */
struct span counter_list_next(struct span *rest);

/* What cannot be counted is listed too, with an error. A name is listed once. */
void counter_list_parse(const char *text, struct cpu_model cpu, struct counter_list *list);

#endif
