#include "annotate/sampler/perf_rings.h"
#include "annotate/sampler/perf_records.h"
#include <errno.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

/* Half of what an ordinary user may lock for each CPU, which leaves room for others. */
#define RING_BYTES (256 << 10)
#define LIGHT_RING_BYTES (64 << 10)

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define FORMAT_LOST (1U << 4)

/* The bit-field `build_id`, which headers before Linux 5.12 lack, is this bit of the flags. */
#define FLAG_BUILD_ID 34
#define FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t))

/* What a kernel can tell us, oldest first. */
enum generation {
	GENERATION_PLAIN,
	GENERATION_BUILD_ID,   /* Linux 5.12 */
	GENERATION_LOST_COUNT, /* Linux 6.0 */
};

static struct perf_event_attr attributes_for(enum generation generation, bool is_leader)
{
	struct perf_event_attr attributes = {
		.sample_type = SAMPLE_FIELDS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			       (generation >= GENERATION_LOST_COUNT ? FORMAT_LOST : 0),
		.inherit = true,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC_RAW,
		.disabled = is_leader,
		.enable_on_exec = is_leader,
		.mmap = is_leader,
		.mmap2 = is_leader,
		.comm = is_leader,
		.comm_exec = is_leader,
		.task = is_leader,
	};

	if (is_leader && generation >= GENERATION_BUILD_ID)
		((uint8_t *)&attributes)[FLAGS_OFFSET + FLAG_BUILD_ID / CHAR_BIT] |=
			1U << FLAG_BUILD_ID % CHAR_BIT;
	return attributes;
}

static int open_group(struct perf_ring *ring, const struct plan *plan, enum generation generation,
		      int pid, int cpu)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct perf_event_attr attributes = attributes_for(generation, i == 0);

		attributes.sample_period = plan->events[i].period;
		ring->descriptors[i] = plan_open_event(&plan->events[i], attributes, pid, cpu,
						       i ? ring->descriptors[0] : -1);
		if (ring->descriptors[i] < 0)
			return errno;
		ring->descriptor_count++;
	}
	return 0;
}

static int map_ring(struct perf_rings *rings, struct perf_ring *ring)
{
	void *page = mmap(NULL, rings->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			  ring->descriptors[0], 0);

	/* EPERM here means too much locked memory, and not that sampling is forbidden. */
	if (page == MAP_FAILED)
		return errno == EPERM ? ENOMEM : errno;
	ring->page = page;
	for (size_t i = 0; i < ring->descriptor_count; i++) {
		uint64_t id = 0;

		if ((i && ioctl(ring->descriptors[i], PERF_EVENT_IOC_SET_OUTPUT,
				ring->descriptors[0])) ||
		    ioctl(ring->descriptors[i], PERF_EVENT_IOC_ID, &id))
			return errno;
		map_set(&rings->event_by_id, id, i + 1);
	}
	return 0;
}

/* The kernel maps an inherited event only if it is bound to one CPU. */
static int open_on_each_cpu(struct perf_rings *rings, const struct plan *plan,
			    enum generation generation, int pid)
{
	for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
		struct perf_ring *ring =
			ARRAY_ADD(&rings->rings, (struct perf_ring){ .cpu = (int)cpu });
		int error = open_group(ring, plan, generation, pid, (int)cpu);
		bool is_offline = error == ENODEV && !ring->descriptor_count;

		if (is_offline)
			rings->rings.count--;
		else if (error || (error = map_ring(rings, ring)))
			return error;
	}
	return rings->rings.count ? 0 : ENODEV;
}

/* Each event takes a descriptor on each CPU. The program has its own limit by now. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int perf_rings_open(struct perf_rings *rings, const struct plan *plan, int pid)
{
	enum generation generation = GENERATION_LOST_COUNT;
	size_t page_bytes = sysconf(_SC_PAGESIZE);

	allow_many_descriptors();
	for (size_t bytes = plan->is_light ? LIGHT_RING_BYTES : RING_BYTES;;) {
		*rings = (struct perf_rings){ .mapped_bytes = page_bytes + bytes };

		int error = open_on_each_cpu(rings, plan, generation, pid);

		if (!error)
			return 0;
		perf_rings_close(rings);
		if (error == EINVAL && generation > GENERATION_PLAIN)
			generation--;
		else if (error == ENOMEM && bytes > page_bytes)
			bytes /= 2;
		else
			return error;
	}
}

/* Build ids are left out, so that a file is known in one way here and in /proc/PID/maps. */
bool perf_rings_attach(struct perf_rings *rings, const struct plan *plan, int tid)
{
	struct perf_event_attr attributes = attributes_for(GENERATION_PLAIN, true);

	attributes.sample_period = plan->events[0].period;
	attributes.disabled = false;
	attributes.enable_on_exec = false;
	attributes.context_switch = true;
	ARRAY_EACH(ring, &rings->rings) {
		int descriptor = plan_open_event(plan->events, attributes, tid, ring->cpu, -1);

		if (descriptor < 0)
			return false;
		ARRAY_ADD(&rings->attached, descriptor);
		if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptors[0]))
			return false;
	}
	return true;
}

void perf_rings_detach(struct perf_rings *rings)
{
	while (rings->attached.count)
		close(rings->attached.items[--rings->attached.count]);
}

void perf_rings_close(struct perf_rings *rings)
{
	perf_rings_detach(rings);
	ARRAY_FREE(&rings->attached);
	ARRAY_EACH(ring, &rings->rings) {
		if (ring->page)
			munmap(ring->page, rings->mapped_bytes);
		while (ring->descriptor_count)
			close(ring->descriptors[--ring->descriptor_count]);
	}
	ARRAY_FREE(&rings->rings);
	map_deinit(&rings->event_by_id);
	*rings = (struct perf_rings){ 0 };
}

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

void perf_rings_drain(struct perf_rings *rings, uint64_t until_ns, ring_visitor *visit,
		      void *context)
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

uint64_t perf_rings_read_totals(const struct perf_rings *rings, struct trace_sampling *sampling)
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
