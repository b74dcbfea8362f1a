#include "annotate/sampler/sampler.h"
#include "base/now.h"
#include "base/small_file.h"
#include <errno.h>

/* A ring holds several times what this brings at the highest rate. */
#define DRAIN_PERIOD_NS (10 * 1000 * 1000)

static bool is_stopped_after_a_period(struct sampler *sampler)
{
	struct timespec due;

	clock_gettime(CLOCK_MONOTONIC, &due);
	due.tv_sec += (due.tv_nsec + DRAIN_PERIOD_NS) / (long)NS_PER_SECOND;
	due.tv_nsec = (due.tv_nsec + DRAIN_PERIOD_NS) % (long)NS_PER_SECOND;
	return !sem_clockwait(&sampler->stop, CLOCK_MONOTONIC, &due);
}

static void *keep_draining(void *context)
{
	struct sampler *sampler = context;

	for (bool is_stopped = false; !is_stopped;) {
		is_stopped = is_stopped_after_a_period(sampler);
		sampler->tracker.is_paused =
			sampler->is_paused && sampler->is_paused(sampler->context);
		perf_rings_drain(&sampler->rings, now_ns(), tracker_take, &sampler->tracker);
	}
	return NULL;
}

static int32_t paranoid_level(void)
{
	char text[sizeof("-2147483648\n")];

	if (!small_file_read("/proc/sys/kernel/perf_event_paranoid", text, sizeof(text)))
		return PARANOID_UNKNOWN;
	return (int32_t)strtol(text, NULL, 10);
}

static int open_a_plan(struct sampler *sampler, int pid, const struct plan *plans, size_t count)
{
	int error = EINVAL;

	for (size_t i = 0; i < count && error; i++) {
		if (i + 1 < count && !plan_gets_counters(&plans[i]))
			continue;
		if (!(error = perf_rings_open(&sampler->rings, &plans[i], pid)))
			sampler->harvest.plan = plans[i];
	}
	return error;
}

void sampler_start(struct sampler *sampler, int pid, const struct plan *plans, size_t plan_count)
{
	int error = open_a_plan(sampler, pid, plans, plan_count);

	sampler->tracker = (struct tracker){ .harvest = &sampler->harvest,
					     .event_by_id = &sampler->rings.event_by_id };
	sem_init(&sampler->stop, false, 0);
	if (!error && (error = pthread_create(&sampler->thread, NULL, keep_draining, sampler)))
		perf_rings_close(&sampler->rings);
	if (error)
		sampler->harvest.sampling =
			(struct trace_sampling){ .error = error,
						 .perf_event_paranoid = paranoid_level() };
}

void sampler_stop(struct sampler *sampler)
{
	if (!sampler->rings.rings.count)
		return;
	sem_post(&sampler->stop);
	pthread_join(sampler->thread, NULL);

	/* A ring tells of its losses only before its next record, which may never come. */
	uint64_t lost = perf_rings_read_totals(&sampler->rings, &sampler->harvest.sampling);

	if (lost > sampler->harvest.lost)
		sampler->harvest.lost = lost;
	tracker_deinit(&sampler->tracker);
	perf_rings_close(&sampler->rings);
}

char *sampler_explain_failure(const struct trace_sampling *sampling)
{
	enum {
		HIGHEST_LEVEL_THAT_ALLOWS = 2
	};
	int error = sampling->error;
	bool is_denied = error == EACCES || error == EPERM;

	if (is_denied && sampling->perf_event_paranoid > HIGHEST_LEVEL_THAT_ALLOWS)
		return memory_format(
			"kernel.perf_event_paranoid is %d; `sysctl kernel.perf_event_paranoid=%d` allows sampling",
			sampling->perf_event_paranoid, HIGHEST_LEVEL_THAT_ALLOWS);
	if (is_denied)
		return memory_copy_string(
			"perf_event_open was denied; a container needs CAP_PERFMON, or a seccomp profile that allows it");
	if (error == ENOMEM)
		return memory_copy_string(
			"there was no locked memory for the kernel's buffers; raise `ulimit -l` or kernel.perf_event_mlock_kb");
	return memory_format("the kernel refused: %s", strerror(error));
}
