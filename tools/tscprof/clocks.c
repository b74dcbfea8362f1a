/* `tscprof clocks`: what each choice of TSCPROF_CLOCK is worth on this machine. */
#include "shared/clock_choice.h"
#include "tscprof/commands.h"
#include "tscprof/flags.h"
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <tscprof.h>

#define US_PER_SECOND 1000000
#define NS_PER_SECOND 1000000000
#define HZ_PER_MHZ 1e6
#define BATCHES 15
#define BATCH_READS 1000
#define NAME_BYTES 64

struct clock {
	const char *name; /* as TSCPROF_CLOCK has it */
	uint64_t (*read)(void);
	uint64_t ticks_per_second;
};

static uint64_t read_monotonic(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static uint64_t read_gettimeofday(void)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	return (uint64_t)now.tv_sec * US_PER_SECOND + now.tv_usec;
}

static double ns_per_read(const struct clock *clock)
{
	uint64_t batch_ns[BATCHES];

	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t start_ns = read_monotonic();

		for (int i = 0; i < BATCH_READS; i++)
			clock->read();
		batch_ns[batch] = read_monotonic() - start_ns;
	}
	tscprof_sort_(batch_ns, BATCHES);

	uint64_t median_ns = batch_ns[BATCHES / 2];

	return (double)median_ns / BATCH_READS;
}

static void print_clock(const struct clock *clock)
{
	double cost_ns = ns_per_read(clock);
	uint64_t step_ticks = tscprof_step_(clock->read);
	double rate = (double)clock->ticks_per_second;

	printf("%-12s %9.1f %13llu %10.1f %11.3f\n", clock->name, cost_ns,
	       (unsigned long long)step_ticks, (double)step_ticks * NS_PER_SECOND / rate,
	       rate / HZ_PER_MHZ);
}

/* Empty where /sys is not mounted, as the preload would find it. */
static void read_clocksource(char name[NAME_BYTES])
{
	FILE *file = fopen(CLOCKSOURCE_PATH, "re");

	if (!file || !fgets(name, NAME_BYTES, file))
		name[0] = '\0';
	name[strcspn(name, "\n")] = '\0';
	if (file)
		fclose(file);
}

static void print_choice(void)
{
	char clocksource[NAME_BYTES];
	char cpu[NAME_BYTES];

	read_clocksource(clocksource);
	clock_cpu_name(cpu, sizeof(cpu));

	struct clock_facts facts = { clocksource, clock_counter_is_invariant() };
	struct clock_verdict verdict = clock_judge(facts);

	printf("\nCPU: %s, which %s its counter keeps one rate\n", cpu,
	       facts.is_invariant ? "says that" : "does not say whether");
	printf("kernel's clocksource: %s\n", clocksource[0] ? clocksource : "unknown");
	printf("auto chooses %s: %s\n", verdict.trusts_counter ? "counter" : "monotonic",
	       verdict.reason);
}

struct error *clocks_run(char **argv, int *exit_status)
{
	(void)exit_status;
	if (argv[1] && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		flags_print_help();
		return NULL;
	}
	if (argv[1])
		return error_create("clocks takes no arguments, but was given '%s'", argv[1]);

	const struct clock clocks[] = {
		{ "counter", tscprof_now, tscprof_ticks_per_second() },
		{ "monotonic", read_monotonic, NS_PER_SECOND },
		{ "gettimeofday", read_gettimeofday, US_PER_SECOND },
	};

	printf("%-12s %9s %13s %10s %11s\n", "CLOCK", "COST (ns)", "STEP (ticks)", "STEP (ns)",
	       "RATE (MHz)");
	for (size_t i = 0; i < sizeof(clocks) / sizeof(*clocks); i++)
		print_clock(&clocks[i]);
	print_choice();
	return NULL;
}
