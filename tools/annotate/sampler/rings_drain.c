#include "annotate/sampler/perf_records.h"
#include "annotate/sampler/rings.h"

struct taken_record {
	uint64_t time_ns;
	size_t order; /* settles ties */
	struct perf_event_header *record;
};

typedef ARRAY(struct taken_record) taken_array;

/* Sizes are multiples of 8, so a record may wrap around the ring's end, but its header cannot. */
static struct perf_event_header *copy_record(const struct perf_event_mmap_page *page,
					     uint64_t position)
{
	const char *data = (const char *)page + page->data_offset;
	size_t start = position % page->data_size;
	size_t bytes = ((const struct perf_event_header *)(data + start))->size;
	size_t before_end = bytes < page->data_size - start ? bytes : page->data_size - start;
	char *copy = memory_resize(NULL, bytes, 1);

	memcpy(copy, data + start, before_end);
	memcpy(copy + before_end, data, bytes - before_end);
	return (struct perf_event_header *)copy;
}

static void take_records(struct perf_event_mmap_page *page, uint64_t until_ns, taken_array *taken)
{
	/* Pairs with the kernel's barrier between writing records and moving the head. */
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = page->data_tail;

	while (tail < head) {
		AUTO_FREE struct perf_event_header *record = copy_record(page, tail);
		uint64_t time_ns = perf_record_time_ns(record);

		if (time_ns > until_ns)
			break;
		tail += record->size;
		ARRAY_ADD(taken, (struct taken_record){ time_ns, taken->count, TAKE(record) });
	}
	/* Pairs with the kernel's load of the tail: we have read what it may now overwrite. */
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

static int compare_times(const void *left_record, const void *right_record)
{
	const struct taken_record *left = left_record;
	const struct taken_record *right = right_record;

	return COMPARE(left->time_ns, right->time_ns) ?: COMPARE(left->order, right->order);
}

void rings_drain(struct sample_rings *rings, uint64_t until_ns, ring_visitor *visit, void *context)
{
	AUTO_ARRAY taken_array taken = { 0 };

	ARRAY_EACH(ring, &rings->rings)
		take_records(ring->page, until_ns, &taken);
	ARRAY_SORT(&taken, compare_times);
	ARRAY_EACH(each, &taken) {
		visit(context, each->record);
		free(each->record);
	}
}

struct event_totals {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t lost;
};

static struct event_totals read_totals(int descriptor)
{
	struct event_totals totals = { 0 };

	return read(descriptor, &totals, sizeof(totals)) > 0 ? totals : (struct event_totals){ 0 };
}

uint64_t rings_read_totals(const struct sample_rings *rings, struct trace_sampling *sampling)
{
	uint64_t lost = 0;

	ARRAY_EACH(ring, &rings->rings) {
		struct event_totals leader = read_totals(ring->descriptors[0]);

		/* An event is enabled while the program runs anywhere, and runs on its own CPU. */
		if (leader.enabled_ns > sampling->enabled_ns)
			sampling->enabled_ns = leader.enabled_ns;
		sampling->running_ns += leader.running_ns;
		lost += leader.lost;
		for (size_t i = 1; i < ring->descriptor_count; i++)
			lost += read_totals(ring->descriptors[i]).lost;
	}
	return lost;
}
