/* Translates one open trace's numbers and records into the profile's things. One thread only. */
#ifndef TSCPROF_TOOLS_TALLY_TRANSLATION_H
#define TSCPROF_TOOLS_TALLY_TRANSLATION_H

#include "profile/call.h"
#include "shared/fold/fold.h"

struct translation {
	struct registry *registry;
	struct trace *trace;
	struct run *run;
	bool is_raw;
	int events[TRACE_MAX_COUNTERS]; /* for each reading, its index in the registry, or -1 */
	const struct trace_counter *counters[TRACE_MAX_COUNTERS]; /* for each reading */
	int cycles_reading; /* These three are -1 where there is none. */
	int cpu_time_reading;
	int off_cpu_event;
	struct map things;    /* by the address of a catalog's record */
	struct map processes; /* by key */
	struct map threads;   /* by process and number */

	/* These are for values.c. */
	struct map tuples;
	struct map labels;
	struct map pointed_objects;
	bool has_pointed_objects;

	/* For unrecorded.c, by a hash of a program's path: 1 + what its file shows. */
	struct map obstacles;

	/* And these for stacks.c. */
	ARRAY(struct perf_map *) perf_maps;
	struct map perf_maps_by_pid;
};

/* The run keeps the processes and threads that it already has. */
void translation_init(struct translation *translation, struct registry *registry,
		      struct trace *trace, struct run *run, bool is_raw);
void translation_deinit(struct translation *translation);

/* Gives NULL for a number that names nothing. */
const struct object *translation_object(struct translation *translation,
					const struct catalog *catalog, uint32_t number);

/* The function or site must exist. */
struct definition *translation_definition(struct translation *translation,
					  const struct catalog *catalog, uint32_t number);
const struct site *translation_site(struct translation *translation, const struct catalog *catalog,
				    uint32_t number);

/*
 * The site of a call that was made directly inside one of the function `enclosing`, which may be 0.
 * All tail calls in a row name the first function's site, so only this tells which one jumped.
 */
const struct site *translation_site_inside(struct translation *translation,
					   const struct catalog *catalog, const struct site *site,
					   uint32_t enclosing);

/* These add to the run what it does not have yet. Records with one number are one thread. */
struct process *translation_process(struct translation *translation, const struct catalog *catalog);
struct thread *translation_thread(struct translation *translation, const struct catalog *catalog,
				  const struct trace_thread *record);

/* Passes the catalog's findings to the registry. */
void translation_add_findings(struct translation *translation, const struct catalog *catalog);

/* What the probe adds to each call from a site with these flags; 0 for raw figures. */
static inline double translation_probe_ticks(const struct translation *translation,
					     uint8_t site_flags)
{
	return translation->is_raw
		       ? 0
		       : translation->run->clock.inner_ticks[site_flags & SITE_PROBE_MASK].value;
}

/*
 * Gives the call its site, times and values, and its counts if it has readings. Those are put in
 * `counts`, which has REGISTRY_MAX_EVENTS places. Its other pointers are left NULL.
 */
void translation_call(struct translation *translation, const struct catalog *catalog,
		      const struct fold_call *folded, double *counts, struct call *call);

/* The sum of a reading over some calls, less their own probes' share and that of nested ones. */
double translation_reading(const struct translation *translation, uint8_t site_flags,
			   unsigned reading, double sum, double calls, double nested_probes);

#endif
