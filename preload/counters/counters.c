#include "counters/counters.h"
#include "base/memory.h"
#include "base/sys.h"
#include <sys/resource.h>

/* ---- Opening ---- */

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
		sys(SYS_munmap, page, mapping_bytes(page->data_size));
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

/* ---- Reading ---- */

#define CLOCK_ACCOUNT (1U << ACCOUNT_CPU_NS)

uint32_t reading_count;

static bool read_cpu_time(const struct counters *counters, uint64_t *accounts)
{
	return !(counters->account_mask & CLOCK_ACCOUNT) ||
	       (accounts[ACCOUNT_CPU_NS] = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

static bool read_usage(const struct counters *counters, uint64_t *accounts)
{
	struct rusage usage;

	if (!(counters->account_mask & ~CLOCK_ACCOUNT))
		return true;
	usage.ru_minflt = usage.ru_majflt = usage.ru_nvcsw = usage.ru_nivcsw = 0;
	if (sys(SYS_getrusage, RUSAGE_THREAD, &usage))
		return false;
	accounts[ACCOUNT_FAULTS] = usage.ru_minflt + usage.ru_majflt;
	accounts[ACCOUNT_MINOR_FAULTS] = usage.ru_minflt;
	accounts[ACCOUNT_MAJOR_FAULTS] = usage.ru_majflt;
	accounts[ACCOUNT_SWITCHES] = usage.ru_nvcsw + usage.ru_nivcsw;
	accounts[ACCOUNT_VOLUNTARY_SWITCHES] = usage.ru_nvcsw;
	accounts[ACCOUNT_INVOLUNTARY_SWITCHES] = usage.ru_nivcsw;
	return true;
}

/* The clock lies outermost, since reading it is when the scheduler notices that time is up. */
static bool read_accounts(const struct counters *counters, enum call_side side, uint64_t *readings)
{
	uint64_t accounts[ACCOUNT_COUNT];
	bool is_read =
		side == BEFORE_CALL
			? read_cpu_time(counters, accounts) && read_usage(counters, accounts)
			: read_usage(counters, accounts) && read_cpu_time(counters, accounts);

	for (unsigned i = 0; is_read && i < counters->ends[SOURCE_ACCOUNT]; i++)
		readings[i] = accounts[counters->accounts[i]];
	return is_read;
}

static bool ring_doorbell(const struct counters *counters, uint64_t *readings)
{
	unsigned first = counters->ends[SOURCE_HITS];
	unsigned end = counters->ends[SOURCE_GROUP];
	uint64_t head = counters->doorbell_page->data_head;

	sys(SYS_madvise, counters->doorbell, page_bytes, MADV_DONTNEED);
	(void)*(volatile char *)counters->doorbell;
	return counter_page_read_group(counters->doorbell_page, head, end - first, readings + first,
				       readings + end);
}

/* In one order on both sides, so that each counter sees the same number of reads between. */
static bool read_pages(const struct counters *counters, uint64_t *readings)
{
	uint64_t *idle_ns = &readings[counters->ends[SOURCE_GROUP]];
	unsigned i = counters->ends[SOURCE_ACCOUNT];

	for (; i < counters->ends[SOURCE_HITS]; i++)
		readings[i] = counter_page_hits(counters->pages[i]);
	if (counters->doorbell)
		return ring_doorbell(counters, readings);
	*idle_ns = 0;
	for (; i < counters->ends[SOURCE_GROUP]; i++) {
		uint64_t own_idle_ns;

		if (!counter_page_read(counters->pages[i], arch_pmu_read, &readings[i],
				       &own_idle_ns))
			return false;
		*idle_ns += own_idle_ns;
	}
	return true;
}

static bool read_all(const struct counters *counters, enum call_side side, uint64_t *readings)
{
	if (side == BEFORE_CALL)
		return read_accounts(counters, side, readings) && read_pages(counters, readings);
	return read_pages(counters, readings) && read_accounts(counters, side, readings);
}

bool counters_read(const struct counters *counters, enum call_side side, uint64_t *readings)
{
	uint32_t exclusions = counters->exclusions;

	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (!counters->is_open || !read_all(counters, side, readings))
		return false;
	for (unsigned i = 0; i <= counters->ends[SOURCE_GROUP]; i++)
		readings[i] -= counters->excluded[i];
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	/* A signal handler's detour may be in what was subtracted, and not in what was read. */
	return exclusions == counters->exclusions;
}

void counters_mark(const struct counters *counters, struct counter_mark *mark)
{
	mark->is_set = counters_read(counters, AFTER_CALL, mark->readings);
}

void counters_exclude_since(struct counters *counters, const struct counter_mark *mark)
{
	unsigned idle = counters->ends[SOURCE_GROUP];
	uint64_t readings[MAX_READINGS];

	if (!counters->is_open)
		return;
	if (mark->is_set && counters_read(counters, BEFORE_CALL, readings))
		for (unsigned i = 0; i <= idle; i++)
			counters->excluded[i] += readings[i] - mark->readings[i];
	else
		counters->excluded[idle]--; /* as if multiplexed, which sets the open calls aside */
	counters->exclusions++;
}
