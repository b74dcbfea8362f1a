#include "support/trace_builder.h"
#include "load/load.h"
#include "support/unit.h"
#include <elf.h>
#include <sys/mman.h>

#define RESERVED_BYTES (1UL << 30)
#define CALIBRATION_SPAN_NS 1000

static uint64_t allocate(struct store *store, size_t bytes)
{
	struct built_trace *trace = (struct built_trace *)store;
	uint64_t offset = built_trace_bytes(trace);
	uint64_t units = (offset + bytes + TRACE_SPACE_UNIT_BYTES - 1) / TRACE_SPACE_UNIT_BYTES;

	assert_true(offset + bytes < RESERVED_BYTES);
	trace->header->space = units << 32 | units;
	return offset;
}

size_t built_trace_bytes(const struct built_trace *trace)
{
	return (size_t)(uint32_t)trace->header->space * TRACE_SPACE_UNIT_BYTES;
}

struct built_trace *built_trace_create(void)
{
	static uint64_t runs;
	struct built_trace *trace = memory_zeroed(1, sizeof(*trace));

	trace->store.allocate = allocate;
	trace->store.base = mmap(NULL, RESERVED_BYTES, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	assert_true(trace->store.base != MAP_FAILED);
	trace->descriptor = memfd_create("trace", MFD_CLOEXEC);
	trace->header = store_at(&trace->store, 0);
	*trace->header = (struct trace_header){
		.version = TRACE_VERSION,
		.header_bytes = sizeof(struct trace_header),
		.run_id = ++runs,
		.machine = EM_X86_64,
		.sample_period = 1,
		.rank = -1,
		.start_ticks = BUILT_START_TICKS,
		.step_ticks = 1,
		.calibrations = { {
			.ticks = BUILT_START_TICKS + CALIBRATION_SPAN_NS * BUILT_TICKS_PER_NS,
			.monotonic_ns = CALIBRATION_SPAN_NS,
			.cycles_per_tick_q16 = BUILT_CYCLES_PER_TICK << TRACE_FRACTION_BITS,
			.outer_ticks_q16 = { 1 }, /* 0 would mean that it was not measured. */
		} },
	};
	memcpy(trace->header->magic, TRACE_MAGIC, TRACE_MAGIC_BYTES);
	allocate(&trace->store, sizeof(struct trace_header));
	return trace;
}

void built_trace_destroy(struct built_trace *trace)
{
	ARRAY_EACH(thread, &trace->threads)
		fold_deinit(&(*thread)->fold);
	ARRAY_EACH(part, &trace->parts)
		free(*part);
	ARRAY_FREE(&trace->threads);
	ARRAY_FREE(&trace->parts);
	munmap(trace->store.base, RESERVED_BYTES);
	close(trace->descriptor);
	free(trace);
}

void built_trace_set_probe(struct built_trace *trace, uint32_t inner_ticks, uint32_t outer_ticks)
{
	struct trace_calibration *round = trace->header->calibrations;

	round->inner_ticks_q16[PROBE_PLAIN] = inner_ticks << TRACE_FRACTION_BITS;
	round->outer_ticks_q16[PROBE_PLAIN] = outer_ticks << TRACE_FRACTION_BITS;
}

struct trace_text built_text(struct built_trace *trace, const char *text)
{
	struct trace_text placed = { allocate(&trace->store, strlen(text) + 1), strlen(text) };

	memcpy(store_at(&trace->store, placed.offset), text, placed.bytes);
	return placed;
}

const char *built_trace_save(struct built_trace *trace)
{
	size_t bytes = built_trace_bytes(trace);

	assert_int_equal(pwrite(trace->descriptor, trace->store.base, bytes, 0), bytes);
	snprintf(trace->path, sizeof(trace->path), "/proc/self/fd/%d", trace->descriptor);
	return trace->path;
}

struct profile *built_profile(struct built_trace *trace, struct profile_options options)
{
	static const char *path;
	struct profile *profile = NULL;

	path = built_trace_save(trace);
	assert_null(profile_load(&path, 1, &options, &profile));
	return profile;
}

const struct row *profile_row_named(const struct profile *profile, const char *name)
{
	const struct row *found = NULL;

	for (size_t i = row_table_count(&profile->rows); i--;)
		if (!strcmp(row_table_at(&profile->rows, i)->function->name, name))
			found = row_table_at(&profile->rows, i);
	assert_non_null(found);
	return found;
}

bool profile_warns_of(const struct profile *profile, const char *words)
{
	ARRAY_EACH(warning, &profile->warnings)
		if (strstr(*warning, words))
			return true;
	return false;
}
