/*
 * Reads a perf event through its mapping, with no descriptor. Only the thread that it counts may
 * do so. These touch nothing but their arguments, so that tests can run them on made-up pages.
 */
#ifndef TSCPROF_SHARED_CPU_COUNTER_PAGE_H
#define TSCPROF_SHARED_CPU_COUNTER_PAGE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* A debugger that steps through the read changes the page at every instruction, for ever. */
#define COUNTER_PAGE_ATTEMPTS 4

typedef const volatile struct perf_event_mmap_page counter_page;

/* A sample with PERF_SAMPLE_PERIOD alone. */
struct counter_hit {
	struct perf_event_header header;
	uint64_t period;
};

/* A sample with PERF_SAMPLE_READ alone, of a group with both times. The members' counts follow. */
struct counter_group_sample {
	struct perf_event_header header;
	uint64_t event_count;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t leader_count;
};

static inline int64_t counter_sign_extend(uint64_t value, unsigned bits)
{
	unsigned unused_bits = (64 - bits) % 64;

	return (int64_t)(value << unused_bits) >> unused_bits;
}

/*
 * The protocol of <linux/perf_event.h>. `idle_ns` is how long the event has been multiplexed out
 * so far. Returns false if it is so now, or if the register may not be read.
 */
static inline bool counter_page_read(counter_page *page, uint64_t (*read_register)(uint32_t),
				     uint64_t *count, uint64_t *idle_ns)
{
	for (int attempt = 0; attempt < COUNTER_PAGE_ATTEMPTS; attempt++) {
		uint32_t lock = page->lock;
		uint32_t index = page->cap_user_rdpmc ? page->index : 0;

		/* The kernel writes the page from this CPU, so volatile is all the order needed. */
		*idle_ns = page->time_enabled - page->time_running;
		*count = page->offset;
		if (index)
			*count += counter_sign_extend(read_register(index - 1), page->pmc_width);
		if (page->lock == lock)
			return index;
	}
	return false;
}

/*
 * Whether the kernel refuses to let the register be read. An index of 0 proves nothing: the thread
 * may be on a core of another kind than the event's.
 */
static inline bool counter_page_forbids_reading(counter_page *page)
{
	return !page->cap_user_rdpmc;
}

/* For an event that writes a struct counter_hit each time, over the oldest. */
static inline uint64_t counter_page_hits(counter_page *page)
{
	return page->data_head / sizeof(struct counter_hit);
}

static inline uint64_t counter_page_word(counter_page *page, uint64_t position)
{
	const volatile char *ring = (const volatile char *)page + page->data_offset;

	return *(const volatile uint64_t *)(ring + (position & (page->data_size - 1)));
}

/*
 * Takes the counts of a group's members from its leader's newest sample. Returns false if there is
 * none after `earlier_head`, as when the group is multiplexed out.
 */
static inline bool counter_page_read_group(counter_page *page, uint64_t earlier_head,
					   unsigned members, uint64_t *counts, uint64_t *idle_ns)
{
	uint64_t bytes = sizeof(struct counter_group_sample) + members * sizeof(*counts);
	uint64_t head = page->data_head;
	uint64_t start = head - bytes;

#define SAMPLE_FIELD(field) \
	counter_page_word(page, start + __builtin_offsetof(struct counter_group_sample, field))
	if (head - earlier_head < bytes || SAMPLE_FIELD(event_count) != members + 1)
		return false;
	*idle_ns = SAMPLE_FIELD(enabled_ns) - SAMPLE_FIELD(running_ns);
#undef SAMPLE_FIELD
	for (unsigned i = 0; i < members; i++)
		counts[i] = counter_page_word(page, head - (members - i) * sizeof(*counts));
	/* A signal handler's samples may have come round to this one. */
	return page->data_head - start <= page->data_size;
}

#endif
