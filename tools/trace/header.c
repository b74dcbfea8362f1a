#include "trace/header.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "base/now.h"
#include "shared/format/liveness.h"
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "traces are read as structs");

/* Version 1 has zeros from its own end up to that of version 2. */
static size_t stored_bytes(const struct trace_header *header)
{
	return header->version < 3 ? TRACE_LEAST_HEADER_BYTES : sizeof(*header);
}

static const char *field_out_of_range(const struct trace_header *header)
{
	if (header->version == 0)
		return "version";
	if (header->header_bytes < (header->version == 1
					    ? offsetof(struct trace_header, cpu_wait_ns)
					    : stored_bytes(header)))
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
	if (bytes < stored_bytes(header))
		return error_create(
			"%s: the file is truncated: it ends at byte %zu, inside its header", path,
			bytes);

	const char *field = field_out_of_range(header);

	return field ? error_create("%s: the header is damaged: its %s is impossible", path, field)
		     : NULL;
}

struct error *header_read(const char *path, const struct trace_file *file,
			  struct trace_header *header)
{
	*header = (struct trace_header){ 0 };

	struct error *error =
		check(path, header, trace_file_read_some(file, 0, header, sizeof(*header)));

	memset((char *)header + stored_bytes(header), 0, sizeof(*header) - stored_bytes(header));
	END_STRING(header->boot_id);
	END_STRING(header->clocksource);
	END_STRING(header->host);
	END_STRING(header->cpu);
	return error;
}

struct error *header_open(const char *path, struct trace_file *file, struct trace_header *header)
{
	*header = (struct trace_header){ 0 };
	return trace_file_open(path, file) ?: header_read(path, file, header);
}

#define START_UP_WAITS 1000
#define START_UP_WAIT_US 1000
#define START_SLACK_SECONDS 2
/* Half of the smallest usual pid_max: a pid that is lower by more than this has wrapped around. */
#define WRAPPED_PID_DISTANCE 16384

static struct {
	bool feeds_recorded_programs;
	time_t boottime_seconds;
} own;

static void examine_self(void)
{
	const char *preload = getenv("LD_PRELOAD");
	struct stat output;

	own.boottime_seconds = (time_t)(clock_ns(CLOCK_BOOTTIME) / NS_PER_SECOND);
	own.feeds_recorded_programs = preload && strstr(preload, "tscprof") &&
				      !fstat(STDOUT_FILENO, &output) && S_ISFIFO(output.st_mode);
}

/* A shell starts the programs of a pipeline from left to right. */
static bool began_downstream(const struct trace_file *file, const struct trace_header *header)
{
	struct trace_process first;

	return header->first_process &&
	       trace_file_read(file, header->first_process, &first,
			       TRACE_VERSION_2_PROCESS_BYTES) &&
	       first.parent_pid == (uint32_t)getppid() &&
	       first.boottime_seconds + START_SLACK_SECONDS >= own.boottime_seconds &&
	       (uint32_t)getpid() - first.pid > WRAPPED_PID_DISTANCE;
}

struct error *header_open_as_meant(const char *path, struct trace_file *file,
				   struct trace_header *header)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct error *error = header_open(path, file, header);

	pthread_once(&once, examine_self);
	if (!own.feeds_recorded_programs)
		return error;

	AUTO_FREE char *old = memory_format("%s" LIVENESS_OLD_SUFFIX, path);

	/* The name may be free for an instant, and then hold a trace that has no process yet. */
	for (int waits = 0;
	     (error || !header->first_process) && !access(old, F_OK) && waits < START_UP_WAITS;
	     waits++) {
		if (error)
			error_destroy(error);
		trace_file_close(file);
		usleep(START_UP_WAIT_US);
		error = header_open(path, file, header);
	}
	if (error || !began_downstream(file, header))
		return error;
	trace_file_close(file);
	return header_open(old, file, header);
}
