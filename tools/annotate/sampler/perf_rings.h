/* A plan's events on one process and all that it starts, with the kernel's ring for each CPU. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_PERF_RINGS_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_PERF_RINGS_H

#include "annotate/sampler/plan.h"
#include "base/array.h"
#include "base/map.h"

struct perf_ring {
	int cpu;
	int descriptors[SAMPLER_MAX_EVENTS];
	size_t descriptor_count;
	struct perf_event_mmap_page *page; /* The data follow it. */
};

struct perf_rings {
	ARRAY(struct perf_ring) rings;
	size_t mapped_bytes;	/* of each */
	struct map event_by_id; /* to its index in the plan, plus 1 */
	ARRAY(int) attached;	/* the descriptors of perf_rings_attach() */
};

/* Sampling begins at the process's next exec. Returns 0, or an errno value with nothing open. */
int perf_rings_open(struct perf_rings *rings, const struct plan *plan, int pid);
void perf_rings_close(struct perf_rings *rings);

/*
 * Sends the samples of a running thread, and of all that it starts, to the rings of a plan of one
 * event. Its context switches are recorded too. Returns whether the thread could be attached.
 */
bool perf_rings_attach(struct perf_rings *rings, const struct plan *plan, int tid);
/* Takes the events off all those threads again. */
void perf_rings_detach(struct perf_rings *rings);

typedef void ring_visitor(void *context, const struct perf_event_header *record);

/*
 * Takes out the records up to a moment in the past, on CLOCK_MONOTONIC_RAW, and visits them in
 * order of time: code is often mapped on one CPU and run on another.
 */
void perf_rings_drain(struct perf_rings *rings, uint64_t until_ns, ring_visitor *visit,
		      void *context);

/* Adds the events' times. Returns how many records were dropped, or 0 if the kernel cannot say. */
uint64_t perf_rings_read_totals(const struct perf_rings *rings, struct trace_sampling *sampling);

#endif
