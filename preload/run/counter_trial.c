#include "run/counter_trial.h"
#include "base/file.h"
#include "base/sys.h"
#include "counters/counters.h"
#include "run/filter_list.h"
#include "run/run.h"
#include "shared/cpu/counter_list.h"
#include "shared/text/text.h"
#include "space/space.h"

#define PARANOID_PATH "/proc/sys/kernel/perf_event_paranoid"
#define USER_ACCESS_PATH "/proc/sys/kernel/perf_user_access"

static int32_t read_paranoid_level(void)
{
	char text[sizeof("-2147483648\n")];
	uint64_t level;

	if (!file_read_short(PARANOID_PATH, text, sizeof(text)) ||
	    !text_read_number(text + (*text == '-'), 10, &level))
		return PARANOID_UNKNOWN;
	return *text == '-' ? -(int32_t)level : (int32_t)level;
}

/* Returns the number of events that have one. */
static uint32_t number_readings(struct counter_list *list)
{
	uint32_t readings = 0;

	for (enum counter_source source = 0; source < SOURCE_COUNT; source++)
		for (uint32_t i = 0; i < list->count; i++)
			if (!list->counters[i].error &&
			    counter_source(&list->counters[i]) == source)
				list->counters[i].reading = readings++;
	return readings;
}

static bool opens_alone(struct trace_counter counter)
{
	struct counters counters = { 0 };
	uint32_t culprit;

	counter.reading = 0;

	bool opens = !counters_open(&counters, &counter, 1, &culprit);

	counters_close(&counters);
	return opens;
}

/* Without the kernel's share these would read 0, which is no count of anything. */
static bool happens_in_kernel(const struct trace_counter *counter)
{
	return counter->type == PERF_TYPE_TRACEPOINT ||
	       (counter->type == PERF_TYPE_SOFTWARE &&
		(counter->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		 counter->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 counter->config > PERF_COUNT_SW_EMULATION_FAULTS));
}

static bool has_pmu(void)
{
	return opens_alone((struct trace_counter){ .type = PERF_TYPE_HARDWARE,
						   .config = PERF_COUNT_HW_CPU_CYCLES,
						   .flags = COUNTER_USER_ONLY });
}

/* Asks for less next time, or gives the event up. */
static void back_off(struct trace_counter *counter, int error)
{
	bool has_mode = counter->flags & (COUNTER_USER_ONLY | COUNTER_KERNEL_ONLY);
	bool is_unsupported = error == ENOENT || error == ENODEV || error == EOPNOTSUPP;

	if (error == EACCES && !has_mode && !happens_in_kernel(counter))
		counter->flags |= COUNTER_USER_ONLY | COUNTER_KERNEL_DENIED;
	else if (is_unsupported && counter_is_hardware(counter) && !has_pmu())
		counter->error = COUNTER_NO_PMU;
	else if ((error == EINVAL || error == ENOSPC) && opens_alone(*counter))
		counter->error = COUNTER_GROUP_FULL;
	else if (error == EINVAL && counter->flags & COUNTER_KERNEL_DENIED)
		counter->error = EACCES; /* It can count both modes or none. */
	else
		counter->error = error;
}

/* With this switch off, aarch64 grants the capability and then withholds the register's index. */
static bool is_user_access_off(void)
{
	char text[sizeof("0\n")];

	return file_read_short(USER_ACCESS_PATH, text, sizeof(text)) && *text == '0';
}

static bool needs_kernel_to_read(const struct counters *counters)
{
	const unsigned first = counters->ends[SOURCE_HITS];
	const unsigned end = counters->ends[SOURCE_GROUP];

	for (unsigned i = first; i < end; i++)
		if (counter_page_forbids_reading(counters->pages[i]))
			return !counters->doorbell;
	return first < end && !counters->doorbell && is_user_access_off();
}

/* Returns false after changing the list, which then needs another try. */
static bool try_list(struct counter_list *list)
{
	struct counters counters = { 0 };
	uint32_t culprit = 0;

	number_readings(list);

	int error = counters_open(&counters, list->counters, list->count, &culprit);
	bool is_on_request = needs_kernel_to_read(&counters);

	counters_close(&counters);
	if (error)
		back_off(&list->counters[culprit], -error);
	for (uint32_t i = 0; is_on_request && i < list->count; i++)
		if (counter_source(&list->counters[i]) == SOURCE_GROUP)
			list->counters[i].flags |= COUNTER_ON_REQUEST;
	return !error && !is_on_request;
}

/*
 * Of all our system calls, only perf_event_open is outside what systemd allows a service, and
 * systemd's filters kill.
 */
static bool may_ask_kernel(void)
{
	static enum {
		NOT_KNOWN,
		MAY,
		MAY_NOT
	} answer;

	/* In a process that was running before us, each thread may have a filter of its own. */
	if (run.is_attached)
		return !filter_list_is_incomplete();
	if (answer == NOT_KNOWN)
		answer = filter_list_is_incomplete() ? MAY_NOT : MAY;
	return answer == MAY;
}

bool counter_trial_run(struct trace_header *header, const char *names)
{
	struct counter_list list;

	if (!*names)
		return true;
	counter_list_parse(names, cpu_model_here(), &list);
	if (!may_ask_kernel())
		for (uint32_t i = 0; i < list.count; i++)
			list.counters[i].error = list.counters[i].error ?: COUNTER_UNKNOWN_FILTER;
	while (!try_list(&list))
		continue;
	header->counters = space_allocate(sizeof(list.counters));
	if (!header->counters)
		return false;
	memcpy(space_at(header->counters), list.counters, list.count * sizeof(*list.counters));

	uint32_t counted = number_readings(&list);

	header->counter_count = list.count;
	header->reading_count = counted ? counted + 1 : 0;
	header->perf_event_paranoid = read_paranoid_level();
	return true;
}

bool counters_open_for_run(struct counters *counters)
{
	uint64_t readings[MAX_READINGS];
	uint32_t culprit;

	if (!may_ask_kernel() || counters_open(counters, space_at(run.header->counters),
					       run.header->counter_count, &culprit))
		return false;
	/* The first reading touches pages, which a call would otherwise be billed for. */
	counters_read(counters, BEFORE_CALL, readings);
	return true;
}
