#include "base/memory.h"
#include "base/sys.h"
#include "counters/counters.h"
#include <sys/resource.h>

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
