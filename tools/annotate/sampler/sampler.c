#include "annotate/sampler/sampler.h"
#include "annotate/sampler/budget.h"
#include "annotate/sampler/tasks.h"
#include "base/now.h"
#include "base/small_file.h"
#include <errno.h>
#include <linux/futex.h>
#include <math.h>
#include <sys/syscall.h>

/* A ring holds several times what this brings at the highest rate. */
#define DRAIN_PERIOD_NS (10 * 1000 * 1000)

/* Light sampling wakes less often while the program is calm. */
#define CALM_DRAIN_PERIOD_NS (4 * DRAIN_PERIOD_NS)
/* Threads that are started all the time are also short, so missing one of those does no harm. */
#define ATTACH_ATTEMPTS 3

static bool is_stopped_within(struct sampler *sampler, uint64_t ns)
{
	struct timespec wait = { (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };

	/* Before glibc 2.30, a semaphore can only wait on the clock that may be set back. */
	syscall(SYS_futex, &sampler->is_stopped, FUTEX_WAIT_PRIVATE, false, &wait);
	return __atomic_load_n(&sampler->is_stopped, __ATOMIC_RELAXED);
}

static bool is_paused(struct sampler *sampler)
{
	return sampler->is_paused && sampler->is_paused(sampler->context);
}

static void drain(struct sampler *sampler)
{
	sampler->tracker.is_paused = is_paused(sampler);
	perf_rings_drain(&sampler->rings, now_ns(), tracker_take, &sampler->tracker);
}

static void *keep_draining(void *context)
{
	struct sampler *sampler = context;

	for (bool is_stopped = false; !is_stopped;) {
		is_stopped = is_stopped_within(sampler, DRAIN_PERIOD_NS);
		drain(sampler);
	}
	return NULL;
}

static void list_tasks(const struct sampler *sampler, task_array *tasks)
{
	for (size_t i = 0; i < sampler->pid_count; i++)
		tasks_list(sampler->pids[i], tasks);
}

/* Returns false if a thread began meanwhile, which may or may not have inherited the events. */
static bool attach_to_all(struct sampler *sampler)
{
	AUTO_ARRAY task_array tasks = { 0 };
	AUTO_MAP struct map listed = { 0 };
	uint32_t threads = 0;

	list_tasks(sampler, &tasks);
	for (size_t i = 0; i < tasks.count; i++) {
		struct task task = tasks.items[i];

		if (!map_get(&listed, task.tid))
			threads += perf_rings_attach(&sampler->rings, &sampler->harvest.plan,
						     task.tid);
		map_set(&listed, task.tid, true);
		if (threads && (i + 1 == tasks.count || tasks.items[i + 1].pid != task.pid)) {
			tracker_adopt(&sampler->tracker, task.pid, threads);
			threads = 0;
		}
	}
	tasks.count = 0;
	list_tasks(sampler, &tasks);
	ARRAY_EACH(task, &tasks)
		if (!map_get(&listed, task->tid))
			return false;
	return true;
}

static void detach(struct sampler *sampler)
{
	perf_rings_detach(&sampler->rings);
	drain(sampler);
	tracker_deinit(&sampler->tracker);
}

static void attach(struct sampler *sampler)
{
	for (int attempt = 1; !attach_to_all(sampler) && attempt < ATTACH_ATTEMPTS; attempt++)
		detach(sampler);
}

/*
 * Samples until the budget calls for a rest, or the run is paused, and sets the length of the rest.
 * Returns false once the sampler is stopped.
 *
 * The first samples also stand for the rest before them. The last ones could not stand for the rest
 * after them, since they were picked for being costly.
 */
static bool sample_until_costly(struct sampler *sampler, uint64_t *rest_ns)
{
	struct tracker *tracker = &sampler->tracker;
	struct budget budget = { 0 };
	uint64_t unsampled_ns = *rest_ns;
	uint64_t attached_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t start_ns = now_ns();
	bool is_stopped;

	sampler->harvest.extra_weight = 0;
	attach(sampler);
	attached_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - attached_ns;
	do {
		is_stopped = is_stopped_within(sampler, attached_ns || budget.debt_ns > 0
								? DRAIN_PERIOD_NS
								: CALM_DRAIN_PERIOD_NS);

		struct budget_period period = { .wall_ns = now_ns() - start_ns,
						.attached_ns = attached_ns };

		start_ns += period.wall_ns;
		sampler->harvest.extra_weight =
			(double)unsampled_ns / fmax((double)period.wall_ns, DRAIN_PERIOD_NS);
		tracker->sample_count = tracker->other_count = 0;
		drain(sampler);
		period.sampled_ns = tracker->sample_count * sampler->harvest.plan.events[0].period;
		period.records = tracker->other_count;
		*rest_ns = tracker->is_paused || !sampler->has_budget
				   ? 0
				   : budget_charge(&budget, period);
		unsampled_ns = attached_ns = 0;
	} while (!is_stopped && !*rest_ns && !tracker->is_paused);
	sampler->harvest.extra_weight = 0;
	detach(sampler);
	return !is_stopped;
}

/*
 * The first perf event on a machine takes the kernel 10 to 30 ms to open. The program does not wait
 * for that, and for a very short one it is never tried. The rings belong to events on this thread
 * that never run, so they outlast each rest.
 */
static void *keep_sampling_lightly(void *context)
{
	struct sampler *sampler = context;
	uint64_t rest_ns = 0;

	if (is_stopped_within(sampler, DRAIN_PERIOD_NS) ||
	    perf_rings_open(&sampler->rings, &sampler->harvest.plan, 0))
		return NULL;
	for (;;) {
		bool waits = is_paused(sampler);

		if (waits)
			rest_ns = 0;
		else if (!sample_until_costly(sampler, &rest_ns))
			break;
		if (is_stopped_within(sampler, waits ? CALM_DRAIN_PERIOD_NS : rest_ns))
			break;
	}
	/* What the rings drop is nearly all context switches. */
	sampler->harvest.lost = 0;
	perf_rings_close(&sampler->rings);
	return NULL;
}

void sampler_start_light(struct sampler *sampler, const int *pids, size_t count, unsigned rate_hz)
{
	sampler->pids = pids;
	sampler->pid_count = count;
	sampler->has_budget = !rate_hz;
	sampler->harvest.plan = plan_light();
	if (rate_hz)
		sampler->harvest.plan.events[0].period = NS_PER_SECOND / rate_hz;
	else
		sampler->harvest.sampling.record.flags = SAMPLING_LIGHT;
	sampler->tracker = (struct tracker){ .harvest = &sampler->harvest };
	sampler->is_stopped = false;
	sampler->has_thread =
		!pthread_create(&sampler->thread, NULL, keep_sampling_lightly, sampler);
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
	sampler->is_stopped = false;
	if (!error && (error = pthread_create(&sampler->thread, NULL, keep_draining, sampler)))
		perf_rings_close(&sampler->rings);
	sampler->has_thread = !error;
	if (error)
		sampler->harvest.sampling =
			(struct trace_sampling){ .error = error,
						 .perf_event_paranoid = paranoid_level() };
}

void sampler_stop(struct sampler *sampler)
{
	if (!sampler->has_thread)
		return;
	sampler->has_thread = false;
	__atomic_store_n(&sampler->is_stopped, true, __ATOMIC_RELAXED);
	syscall(SYS_futex, &sampler->is_stopped, FUTEX_WAKE_PRIVATE, 1);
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
			"perf_event_open was denied; a container needs CAP_PERFMON");
	if (error == ECANCELED)
		return memory_copy_string(
			"a seccomp filter might kill for perf_event_open; run without it (in Docker, --security-opt seccomp=unconfined)");
	if (error == ENOMEM)
		return memory_copy_string(
			"there was no locked memory for the kernel's buffers; raise `ulimit -l` or kernel.perf_event_mlock_kb");
	return memory_format("the kernel refused: %s", strerror(error));
}
