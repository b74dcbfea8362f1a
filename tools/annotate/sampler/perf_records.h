/* The records in a perf ring, as perf_event_open(2) lays them out for our choice of fields. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_PERF_RECORDS_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_PERF_RECORDS_H

#include <linux/perf_event.h>
#include <stdint.h>

#define SAMPLE_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

struct perf_sample {
	struct perf_event_header header;
	uint64_t event_id;
	uint64_t address;
	uint32_t pid;
	uint32_t tid;
	uint64_t time_ns;
};

/* Ends every other record. */
struct perf_trailer {
	uint32_t pid;
	uint32_t tid;
	uint64_t time_ns;
	uint64_t event_id;
};

/* PERF_RECORD_MISC_MMAP_BUILD_ID, which headers before Linux 5.12 lack. */
#define MAPPING_HAS_BUILD_ID (1U << 14)

struct perf_mapping {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t tid;
	uint64_t start;
	uint64_t bytes;
	uint64_t file_offset;
	uint8_t build_id_bytes; /* with the build id, only under PERF_RECORD_MISC_MMAP_BUILD_ID */
	uint8_t reserved[3];
	uint8_t build_id[20];
	uint32_t protection;
	uint32_t flags;
	char path[];
};

/* A fork or an exit. A change of name has only the first member. */
struct perf_task {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t parent_pid;
};

struct perf_lost {
	struct perf_event_header header;
	uint64_t event_id;
	uint64_t count;
};

static inline uint64_t perf_record_time_ns(const struct perf_event_header *record)
{
	const struct perf_trailer *end = (const void *)((const char *)record + record->size);

	return record->type == PERF_RECORD_SAMPLE ? ((const struct perf_sample *)record)->time_ns
						  : end[-1].time_ns;
}

#endif
