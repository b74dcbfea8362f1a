#include "base/memory.h"
#include "base/sys.h"
#include "counters/counters.h"

#define THIS_THREAD 0
#define ANY_CPU (-1)
#define NO_GROUP (-1)

static bool is_clock(const struct trace_counter *counter)
{
	return counter->config == PERF_COUNT_SW_CPU_CLOCK ||
	       counter->config == PERF_COUNT_SW_TASK_CLOCK;
}

enum counter_source counter_source(const struct trace_counter *counter)
{
	if (counter->type == COUNTER_TYPE_ACCOUNT)
		return SOURCE_ACCOUNT;
	if (counter->type == PERF_TYPE_TRACEPOINT ||
	    (counter->type == PERF_TYPE_SOFTWARE && !is_clock(counter)))
		return SOURCE_HITS;
	return SOURCE_GROUP;
}

static struct perf_event_attr attributes_of(const struct trace_counter *counter)
{
	struct perf_event_attr attributes = {
		.type = counter->type,
		.config = counter->config,
		.config1 = counter->config1,
		.exclude_kernel = !!(counter->flags & COUNTER_USER_ONLY),
		.exclude_user = !!(counter->flags & COUNTER_KERNEL_ONLY),
		.exclude_hv = !!(counter->flags & (COUNTER_USER_ONLY | COUNTER_KERNEL_ONLY)),
	};

	if (counter_source(counter) == SOURCE_HITS) {
		/* With the period in each sample, the kernel never throttles these. */
		attributes.sample_period = 1;
		attributes.sample_type = PERF_SAMPLE_PERIOD;
	} else if (!(counter->flags & COUNTER_ON_REQUEST)) {
		attributes.config1 |= ARCH_PMU_USER_ACCESS;
	}
	return attributes;
}

/* A ring takes one page more. It is mapped read-only, which lets the kernel write over it. */
static size_t mapping_bytes(bool has_ring)
{
	return has_ring ? 2 * page_bytes : page_bytes;
}

/* Returns the descriptor, or -errno. */
static int open_and_map(struct perf_event_attr attributes, int leader, counter_page **page)
{
	attributes.size = sizeof(attributes);

	int fd = (int)sys(SYS_perf_event_open, &attributes, THIS_THREAD, ANY_CPU, leader,
			  PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return fd;

	long address = sys(SYS_mmap, NULL, mapping_bytes(attributes.sample_period), PROT_READ,
			   MAP_SHARED, fd, 0);

	if (address < 0) {
		sys_close(fd);
		/* The limit on locked memory is meant, and not a want of privilege. */
		return address == -EPERM ? -ENOMEM : (int)address;
	}
	*page = (counter_page *)address;
	return fd;
}

static int open_doorbell(struct counters *counters)
{
	static const struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.disabled = true,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = true,
		.exclude_hv = true,
	};

	counters->doorbell = memory_map(page_bytes);
	return counters->doorbell ? open_and_map(attributes, NO_GROUP, &counters->doorbell_page)
				  : -ENOMEM;
}

static int open_one(struct counters *counters, const struct trace_counter *counter, int *leader)
{
	enum counter_source source = counter_source(counter);

	for (int later = source; later < SOURCE_COUNT; later++)
		counters->ends[later]++;
	if (source == SOURCE_ACCOUNT) {
		counters->accounts[counter->reading] = counter->config;
		counters->account_mask |= 1U << counter->config;
		return 0;
	}
	if (counter->flags & COUNTER_ON_REQUEST && *leader < 0 &&
	    (*leader = open_doorbell(counters)) < 0)
		return *leader;

	struct perf_event_attr attributes = attributes_of(counter);

	attributes.disabled = source == SOURCE_GROUP && *leader < 0;

	int fd = open_and_map(attributes, source == SOURCE_GROUP ? *leader : NO_GROUP,
			      &counters->pages[counter->reading]);

	if (fd < 0)
		return fd;
	if (source == SOURCE_GROUP && *leader < 0)
		*leader = fd;
	else
		sys_close(fd);
	return 0;
}

static void unmap(counter_page *page)
{
	if (page)
		memory_unmap((void *)page, mapping_bytes(page->data_size));
}

void counters_close(struct counters *counters)
{
	for (int i = 0; i < TRACE_MAX_COUNTERS; i++)
		unmap(counters->pages[i]);
	unmap(counters->doorbell_page);
	if (counters->doorbell)
		memory_unmap(counters->doorbell, page_bytes);
	*counters = (struct counters){ 0 };
}

int counters_open(struct counters *counters, const struct trace_counter *list, uint32_t count,
		  uint32_t *culprit)
{
	int leader = NO_GROUP;
	int error = 0;

	for (uint32_t i = 0; i < count && !error; i++) {
		if (list[i].error)
			continue;
		if (counter_source(&list[i]) == SOURCE_GROUP)
			*culprit = i;
		if ((error = open_one(counters, &list[i], &leader)))
			*culprit = i;
	}
	/* Members that join a running group may not count until the thread is next scheduled. */
	if (leader >= 0 && !error)
		error = (int)sys(SYS_ioctl, leader, PERF_EVENT_IOC_ENABLE, 0);
	if (leader >= 0)
		sys_close(leader);
	if (error)
		counters_close(counters);
	counters->is_open = !error;
	return error;
}
