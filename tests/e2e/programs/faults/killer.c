/*
 * Usage: killer PRELOAD SEED ROUNDS SHAPE THREADS
 * Kills ./victim at random moments, and checks each trace against the victim's own tally. With an
 * empty PRELOAD the killer is itself being profiled, and checks the one trace after each kill.
 */
#include "shared/format/trace_format.h"
#include "steps.h"
#include "tally.h"
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

#define MAX_LIFE_US 4000
#define POLL_US 100
/* One victim in this many is killed without waiting for its first call. */
#define EARLY_KILL_PERIOD 8

static bool read_at(int fd, void *into, size_t bytes, uint64_t offset)
{
	return pread(fd, into, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool has_open_journal(void)
{
	static struct trace_header header;
	static struct trace_log log;
	int fd = open("trace.bin", O_RDONLY);
	bool is_open = false;

	if (read_at(fd, &header, sizeof(header), 0))
		for (uint64_t at = header.last_log; at && read_at(fd, &log, sizeof(log), at);
		     at = log.previous)
			is_open |= log.states[log.commits % 2].undo_count != 0;
	close(fd);
	return is_open;
}

/* Returns -1 if tscreport fails, or finds damage. */
static long reported_calls(void)
{
	FILE *report = popen("exec tscreport --format=csv trace.bin 2>&1", "r");
	char line[BUFSIZ];
	long calls = 0;
	bool is_damaged = false;

	assert(report);
	while (fgets(line, sizeof(line), report)) {
		if (strncmp(line, "tick,", strlen("tick,")) == 0)
			calls = number(line + strlen("tick,"));
		is_damaged |= strstr(line, "damaged") || strstr(line, "truncated");
	}
	return pclose(report) || is_damaged ? -1 : calls;
}

static void kill_one(const char *preload, char **shape, volatile struct tally *tallies, bool waits)
{
	long life_us = random() % MAX_LIFE_US;
	pid_t victim = fork();

	if (!victim) {
		if (*preload)
			setenv("LD_PRELOAD", preload, true);
		execl("./victim", "victim", "tally", shape[0], shape[1], NULL);
		_exit(1);
	}
	assert(victim > 0);
	while (waits && !tallies->entered) {
		assert(waitpid(victim, NULL, WNOHANG) == 0);
		usleep(POLL_US);
	}
	usleep(life_us);
	assert(kill(victim, SIGKILL) == 0 && waitpid(victim, NULL, 0) == victim);
}

static struct tally take_sum(struct tally *tallies)
{
	struct tally sum = { 0 };

	for (int i = 0; i < TALLY_COUNT; i++) {
		sum.began += tallies[i].began;
		sum.entered += tallies[i].entered;
		tallies[i] = (struct tally){ 0 };
	}
	return sum;
}

int main(int argc, char **argv)
{
	assert(argc == 6);

	const char *preload = argv[1];
	struct tally *tallies = tallies_map("tally");
	long earlier_calls = 0;
	long mid_fold = 0;

	srandom(number(argv[2]));
	for (long round = 1; round <= number(argv[3]); round++) {
		if (*preload)
			unlink("trace.bin");
		kill_one(preload, argv + 4, tallies, round % EARLY_KILL_PERIOD);

		struct tally sum = take_sum(tallies);
		long calls = reported_calls() - earlier_calls;

		/* A kill in the first instant leaves no trace, or one with nothing in it. */
		if (calls > sum.began || (calls < sum.entered && (sum.began || !*preload))) {
			printf("round %ld: %ld calls reported, but %ld to %ld made\n", round, calls,
			       sum.entered, sum.began);
			return 1;
		}
		earlier_calls += *preload ? 0 : calls;
		mid_fold += has_open_journal();
	}
	printf("%ld kills in mid-fold\n", mid_fold);
	return 0;
}
