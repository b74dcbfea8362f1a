#include "attach/headroom.h"
#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>

#define LIBRARY_MIB 56
/* glibc keeps the stack of our thread and, with its alignment, the arena that malloc gives it. */
#define THREAD_MIB (8 + 128)

/* Reads one column of /proc/PID/limits, and moves past a number. "unlimited" is UINT64_MAX. */
static uint64_t take_limit_mib(char **column)
{
	const char *start = *column;
	uint64_t bytes = strtoull(start, column, 10);

	return *column != start ? bytes >> 20 : UINT64_MAX;
}

static uint64_t used_mib(const char *status, const char *name)
{
	return (uint64_t)status_number(status, name) >> 10;
}

/* Nothing shows MCL_FUTURE, but only mlockall() locks most of a process's addresses. */
static bool has_limited_locking(const char *status)
{
	return 2 * status_number(status, "VmLck") > status_number(status, "VmSize") &&
	       !(strtoull(status_field(status, "CapEff"), NULL, 16) >> CAP_IPC_LOCK & 1);
}

static struct error *check_limit(const struct target *target, const char *status,
				 const char *limit_name, const char *used_name, const char *option)
{
	AUTO_FREE char *limits = target_file(target, NULL, "limits");
	char *line = limits ? strstr(limits, limit_name) : NULL;

	if (!line)
		return NULL;
	line += strlen(limit_name);

	uint64_t limit = take_limit_mib(&line);
	uint64_t hard_limit = take_limit_mib(&line);
	uint64_t taken = LIBRARY_MIB + (status_number(status, "Threads") > 1 ? THREAD_MIB : 0);
	uint64_t wanted = used_mib(status, used_name) + 2 * taken;

	if (wanted <= limit)
		return NULL;

	/* With a colon, prlimit leaves the hard limit as it is. */
	bool is_hard = wanted > hard_limit;

	return error_create(
		"tscprof would use up to %" PRIu64 " of the %" PRIu64
		" MiB that it is limited to; raise that%s, as with `prlimit -p %d --%s=%" PRIu64
		"%s`",
		taken, limit, is_hard ? " as root" : "", target->pid, option, wanted << 20,
		is_hard ? "" : ":");
}

struct error *headroom_check(const struct image *image)
{
	const struct target *target = image->target;
	AUTO_FREE char *status = image->attachment ? NULL : target_file(target, NULL, "status");

	if (!status)
		return NULL;

	struct error *error = check_limit(target, status, "Max address space", "VmSize", "as");

	if (error || !has_limited_locking(status))
		return error;
	return check_limit(target, status, "Max locked memory", "VmLck", "memlock");
}
