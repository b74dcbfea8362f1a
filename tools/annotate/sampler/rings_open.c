#include "annotate/sampler/perf_records.h"
#include "annotate/sampler/rings.h"
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

/* Half of what an ordinary user may lock for each CPU, which leaves room for others. */
#define RING_BYTES (256 << 10)

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define FORMAT_LOST (1U << 4)

/* What a kernel can tell us, oldest first. */
enum generation {
	GENERATION_PLAIN,
	GENERATION_BUILD_ID,   /* Linux 5.12 */
	GENERATION_LOST_COUNT, /* Linux 6.0 */
};

static struct perf_event_attr attributes_for(enum generation generation, bool is_leader)
{
	return (struct perf_event_attr){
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
		.build_id = is_leader && generation >= GENERATION_BUILD_ID,
		.comm = is_leader,
		.comm_exec = is_leader,
		.task = is_leader,
	};
}

static int open_group(struct sample_ring *ring, const struct plan *plan, enum generation generation,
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

static int map_ring(struct sample_rings *rings, struct sample_ring *ring)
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
static int open_on_each_cpu(struct sample_rings *rings, const struct plan *plan,
			    enum generation generation, int pid)
{
	for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
		struct sample_ring *ring = ARRAY_ADD(&rings->rings, (struct sample_ring){ 0 });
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

int rings_open(struct sample_rings *rings, const struct plan *plan, int pid)
{
	enum generation generation = GENERATION_LOST_COUNT;
	size_t page_bytes = sysconf(_SC_PAGESIZE);

	allow_many_descriptors();
	for (size_t bytes = RING_BYTES;;) {
		*rings = (struct sample_rings){ .mapped_bytes = page_bytes + bytes };

		int error = open_on_each_cpu(rings, plan, generation, pid);

		if (!error)
			return 0;
		rings_close(rings);
		if (error == EINVAL && generation > GENERATION_PLAIN)
			generation--;
		else if (error == ENOMEM && bytes > page_bytes)
			bytes /= 2;
		else
			return error;
	}
}

void rings_close(struct sample_rings *rings)
{
	ARRAY_EACH(ring, &rings->rings) {
		if (ring->page)
			munmap(ring->page, rings->mapped_bytes);
		while (ring->descriptor_count)
			close(ring->descriptors[--ring->descriptor_count]);
	}
	ARRAY_FREE(&rings->rings);
	map_deinit(&rings->event_by_id);
	*rings = (struct sample_rings){ 0 };
}
