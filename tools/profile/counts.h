/* Counted events over a set of calls, and what follows from them. NAN means "not counted". */
#ifndef TSCPROF_TOOLS_PROFILE_COUNTS_H
#define TSCPROF_TOOLS_PROFILE_COUNTS_H

#include "profile/figures.h"
#include "profile/topdown.h"

/* Wherever task-clock is an event, so is this: the rest of the calls' time. */
#define EVENT_OFF_CPU "off-cpu"

/* Adds an event that has readings, and those that follow from it. Returns its index, or -1. */
int counts_add_event(struct registry *registry, const char *name);

/* Adds those that a run would count here, if it were started in this environment. */
void counts_expect_events(struct registry *registry);

/* Returns its index in the registry's `events`, or -1. */
int counts_find_event(const struct registry *registry, const char *name);

/* Such an event counts nanoseconds, whatever the profile's unit. */
bool counts_event_is_time(const char *name);

/* Of the calls that have readings. Events inside a recursion count once. `event` may be -1. */
double counts_total(const struct figures *figures, int event);
double counts_per_call(const struct figures *figures, int event);

/* Whether the count is mostly noise, being far below what was subtracted for the probes. */
bool counts_cannot_resolve(const struct figures *figures, int event);

/* `probe_cpu_ns` is what was subtracted from `cpu_ns`. */
double counts_off_cpu_ns(double elapsed_ns, double cpu_ns, double probe_cpu_ns);

double counts_cycles_per_instruction(const struct registry *registry,
				     const struct figures *figures);

/* A fraction from 0 to 1. */
double counts_topdown_share(const struct registry *registry, const struct figures *figures,
			    enum topdown_share share);

#endif
