/*
 * Usage: perf_probe user|kernel|sample TYPE/CONFIG...
 * Asks the kernel, with none of tscprof's code, whether this user may have these perf events as one
 * group: counted in user mode, counted in the kernel too, or sampled in user mode.
 */
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum exit_status {
	COUNTED,
	REFUSED,
	NEVER_RAN, /* The events exist, but others hold the counters. */
	BAD_USAGE,
};

#define SAMPLE_PERIOD 1000003
/* Long enough for the kernel to give a waiting group its turn. */
#define PATIENCE_CLOCKS (CLOCKS_PER_SEC / 20)

static bool comes_to_run(int leader)
{
	struct {
		uint64_t count;
		uint64_t running_ns;
	} reading = { 0 };

	ioctl(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
	for (clock_t end = clock() + PATIENCE_CLOCKS; !reading.running_ns && clock() < end;)
		if (read(leader, &reading, sizeof(reading)) != sizeof(reading))
			return false;
	return reading.running_ns;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return BAD_USAGE;

	bool in_kernel = strcmp(argv[1], "kernel") == 0;
	bool is_sampled = strcmp(argv[1], "sample") == 0;
	int leader = -1;

	if (!in_kernel && !is_sampled && strcmp(argv[1], "user") != 0)
		return BAD_USAGE;
	/* Asking is not safe under a filter. */
	if (prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER)
		return REFUSED;
	for (int i = 2; i < argc; i++) {
		struct perf_event_attr attributes = {
			.size = sizeof(attributes),
			.sample_period = is_sampled ? SAMPLE_PERIOD : 0,
			.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = leader < 0,
			.exclude_kernel = !in_kernel,
			.exclude_hv = !in_kernel,
		};
		char *rest;

		attributes.type = strtoul(argv[i], &rest, 0);
		if (*rest != '/')
			return BAD_USAGE;
		attributes.config = strtoull(rest + 1, NULL, 0);

		int event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, 0);

		if (event < 0)
			return REFUSED;
		if (leader < 0)
			leader = event;
	}
	return comes_to_run(leader) ? COUNTED : NEVER_RAN;
}
