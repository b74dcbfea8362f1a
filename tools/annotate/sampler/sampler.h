/* Samples the instruction addresses of another process, with no signal or thread inside it. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_SAMPLER_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_SAMPLER_H

#include "annotate/sampler/perf_rings.h"
#include "annotate/sampler/tracker.h"
#include <pthread.h>

/* Set `is_paused` and `context`, or leave them zero. The rest must be zero. */
struct sampler {
	bool (*is_paused)(void *context); /* asked now and then, on the sampler's thread */
	void *context;

	struct harvest harvest; /* to be read, and deinited, after sampler_stop() */
	struct perf_rings rings;
	struct tracker tracker;
	const int *pids;
	size_t pid_count;
	bool has_budget;
	bool has_thread;
	pthread_t thread;
	uint32_t is_stopped; /* a futex */
};

/*
 * Samples by the first plan that works, from the process's next exec on, and all that it starts.
 * If none does, the harvest says why. The sampler's thread takes the caller's signal mask.
 */
void sampler_start(struct sampler *sampler, int pid, const struct plan *plans, size_t plan_count);

/*
 * Samples by plan_light(), within a budget, from a moment after this call. It returns at once, and
 * where the kernel refuses, the harvest stays empty. With a rate it samples at that, and takes no
 * rests. The pids must last.
 */
void sampler_start_light(struct sampler *sampler, const int *pids, size_t count, unsigned rate_hz);
void sampler_stop(struct sampler *sampler);

/* Why nothing was sampled, and what to do about it. The caller frees it. */
char *sampler_explain_failure(const struct trace_sampling *sampling);

#endif
