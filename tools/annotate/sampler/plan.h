/* The sets of events that may be sampled, from the most telling to the most widely available. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_PLAN_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_PLAN_H

#include "shared/cpu/topdown_events.h"

#define SAMPLER_CLOCK_EVENT "cpu-clock"
#define SAMPLER_MAX_EVENTS (TOPDOWN_ROLE_COUNT + 2)
#define SAMPLER_MAX_PLANS 3
#define SAMPLER_DEFAULT_RATE_HZ 4000
/* Not 1,000, which would keep step with the kernel's tick and with programs' own timers. */
#define SAMPLER_LIGHT_RATE_HZ 997
/* The kernel's timer takes no period under 10 microseconds. */
#define SAMPLER_MAX_RATE_HZ 50000

struct planned_event {
	struct trace_counter counter;
	uint64_t period;
};

/* One group, so that all its events cover the same moments and their ratios hold. */
struct plan {
	struct planned_event events[SAMPLER_MAX_EVENTS];
	size_t count;
	bool is_light;
};

/* Returns how many there are. The last needs no hardware. */
size_t plans_list(struct cpu_model cpu, unsigned rate_hz, struct plan plans[SAMPLER_MAX_PLANS]);

/* The clock alone, which leaves the hardware's counters to --counters and to the program. */
struct plan plan_light(void);

/*
 * Whether this top-down event is never sampled. It would only split the slots that are neither
 * retiring nor stalled, and would cost the last of AMD's counters.
 */
bool plan_leaves_out(const char *event);

/* Opens an event of the plan, for user mode alone. Returns a descriptor, or -1 with errno set. */
int plan_open_event(const struct planned_event *event, struct perf_event_attr attributes, int pid,
		    int cpu, int leader);

/* A group can open and still never run, as when the NMI watchdog holds a counter that it needs. */
bool plan_gets_counters(const struct plan *plan);

#endif
