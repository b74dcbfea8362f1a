#include "annotate/sampler/plan.h"
#include "base/array.h"
#include "base/now.h"
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* What a busy core does in a second, roughly. The rate of a hardware event is only as exact. */
#define CYCLES_PER_SECOND 4000000000ULL
#define INSTRUCTIONS_PER_SECOND (2 * CYCLES_PER_SECOND)
#define SLOTS_PER_SECOND (4 * CYCLES_PER_SECOND)

/* Long enough for the kernel to give a waiting group its turn. */
#define TRIAL_NS (30 * 1000 * 1000)

static bool is_prime(uint64_t number)
{
	for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return false;
	return true;
}

static void add_event(struct plan *plan, struct trace_counter counter, uint64_t period)
{
	for (size_t i = 0; i < plan->count; i++)
		if (!strcmp(plan->events[i].counter.name, counter.name))
			return;
	/* A period that shares a factor with a loop's length would skip instructions. */
	while (!is_prime(period))
		period++;
	plan->events[plan->count++] = (struct planned_event){ counter, period };
}

bool plan_leaves_out(const char *event)
{
	for (size_t i = 0; i < TOPDOWN_METHOD_COUNT; i++) {
		const struct counter_event *events = topdown_methods[i].events;

		if (events[TOPDOWN_BACK_END].name && events[TOPDOWN_ISSUED].name &&
		    !strcmp(events[TOPDOWN_ISSUED].name, event))
			return true;
	}
	return false;
}

static void add_topdown(struct plan *plan, const struct topdown_method *method, unsigned rate_hz)
{
	for (int role = 0; role < TOPDOWN_ROLE_COUNT; role++) {
		if (method->events[role].name && !plan_leaves_out(method->events[role].name))
			add_event(plan, counter_from_event(&method->events[role]),
				  SLOTS_PER_SECOND / rate_hz);
	}
}

static struct plan plan_of_clock(unsigned rate_hz)
{
	static const struct counter_event clock = { SAMPLER_CLOCK_EVENT, PERF_TYPE_SOFTWARE,
						    PERF_COUNT_SW_CPU_CLOCK, NULL };
	struct plan plan = { 0 };

	add_event(&plan, counter_from_event(&clock), NS_PER_SECOND / rate_hz);
	return plan;
}

struct plan plan_light(void)
{
	struct plan plan = plan_of_clock(SAMPLER_LIGHT_RATE_HZ);

	plan.is_light = true;
	return plan;
}

size_t plans_list(struct cpu_model cpu, unsigned rate_hz, struct plan plans[SAMPLER_MAX_PLANS])
{
	const struct topdown_method *method = topdown_method_for(cpu);
	struct plan basic = { 0 };
	size_t count = 0;

	add_event(&basic, counter_from_word(span_of(COUNTER_CYCLES)), CYCLES_PER_SECOND / rate_hz);
	add_event(&basic, counter_from_word(span_of(COUNTER_INSTRUCTIONS)),
		  INSTRUCTIONS_PER_SECOND / rate_hz);
	if (method) {
		plans[count] = basic;
		add_topdown(&plans[count++], method, rate_hz);
	}
	plans[count++] = basic;
	plans[count++] = plan_of_clock(rate_hz);
	return count;
}

int plan_open_event(const struct planned_event *event, struct perf_event_attr attributes, int pid,
		    int cpu, int leader)
{
	/* We cannot read the filter, and those of systemd kill for this call. */
	if (prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER) {
		errno = ECANCELED;
		return -1;
	}
	attributes.size = sizeof(attributes);
	attributes.type = event->counter.type;
	attributes.config = event->counter.config;
	attributes.config1 = event->counter.config1;
	attributes.exclude_kernel = true;
	attributes.exclude_hv = true;
	return (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, leader,
			    PERF_FLAG_FD_CLOEXEC);
}

static bool comes_to_run(int descriptor)
{
	struct {
		uint64_t count;
		uint64_t running_ns;
	} reading = { 0 };

	for (uint64_t end = now_ns() + TRIAL_NS; !reading.running_ns && now_ns() < end;)
		if (read(descriptor, &reading, sizeof(reading)) != sizeof(reading))
			return false;
	return reading.running_ns;
}

bool plan_gets_counters(const struct plan *plan)
{
	struct perf_event_attr attributes = { .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING };
	int descriptors[SAMPLER_MAX_EVENTS] = { -1 };
	size_t opened = 0;

	for (; opened < plan->count; opened++) {
		/* A member that joins a running group may not start until the next switch. */
		attributes.disabled = !opened;
		descriptors[opened] =
			plan_open_event(&plan->events[opened], attributes, 0, -1, descriptors[0]);
		if (descriptors[opened] < 0)
			break;
	}

	bool runs = opened && opened == plan->count &&
		    !ioctl(descriptors[0], PERF_EVENT_IOC_ENABLE, 0) &&
		    comes_to_run(descriptors[opened - 1]);

	while (opened)
		close(descriptors[--opened]);
	return runs;
}
