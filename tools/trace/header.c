#include "trace/header.h"
#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "traces are read as structs");

static const char *field_out_of_range(const struct trace_header *header)
{
	if (header->version == 0)
		return "version";
	if (header->header_bytes < sizeof(*header))
		return "size";
	if (header->clock >= TRACE_CLOCK_COUNT)
		return "clock";
	if (header->fence >= TRACE_FENCE_COUNT)
		return "fence";
	if (header->counter_count > TRACE_MAX_COUNTERS ||
	    header->reading_count > TRACE_MAX_COUNTERS + 1)
		return "number of counters";
	return NULL;
}

static struct error *check(const char *path, const struct trace_header *header, size_t bytes)
{
	if (!bytes)
		return error_create("%s: the file is empty", path);
	if (memcmp(header->magic, TRACE_MAGIC,
		   bytes < TRACE_MAGIC_BYTES ? bytes : TRACE_MAGIC_BYTES))
		return error_create("%s: not a tscprof trace", path);
	if (header->version > TRACE_VERSION)
		return error_create("%s: written by a newer tscprof: its format is version %" PRIu32
				    ", and this one reads version %d",
				    path, header->version, TRACE_VERSION);
	if (header->features & ~(uint64_t)TRACE_KNOWN_FEATURES)
		return error_create("%s: written by a newer tscprof: it needs features %#" PRIx64
				    ", which this one lacks",
				    path, header->features & ~(uint64_t)TRACE_KNOWN_FEATURES);
	if (bytes < sizeof(*header))
		return error_create(
			"%s: the file is truncated: it ends at byte %zu, inside its header", path,
			bytes);

	const char *field = field_out_of_range(header);

	return field ? error_create("%s: the header is damaged: its %s is impossible", path, field)
		     : NULL;
}

struct error *header_open(const char *path, struct trace_file *file, struct trace_header *header)
{
	struct error *error = trace_file_open(path, file);

	*header = (struct trace_header){ 0 };
	if (error)
		return error;
	error = check(path, header, trace_file_read_some(file, 0, header, sizeof(*header)));
	END_STRING(header->boot_id);
	END_STRING(header->clocksource);
	END_STRING(header->host);
	END_STRING(header->cpu);
	return error;
}
