/*
 * phases MILLISECONDS GAP_MILLISECONDS [dense]
 *
 * Three phases of that length, with idle gaps between them. Each calls usleep(), from the second on
 * for three times as long. With `dense` they call abs(), ffs() and abs() again, in a tight loop.
 * Prints for each when it began and ended by the wall clock, and its calls.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#define PHASES 3
#define FIRST_SLEEP_US 4000
#define CALLS_PER_LOOK 1000

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static long work(int phase, bool is_dense)
{
	static int (*volatile const short_calls[])(int) = { abs, ffs };

	if (!is_dense) {
		usleep(phase ? 3 * FIRST_SLEEP_US : FIRST_SLEEP_US);
		return 1;
	}
	for (int i = 0; i < CALLS_PER_LOOK; i++)
		short_calls[phase % 2](i);
	return CALLS_PER_LOOK;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;

	double seconds = strtod(argv[1], NULL) / 1000;
	struct timespec gap = { .tv_nsec = strtol(argv[2], NULL, 10) * 1000000 };

	for (int phase = 0; phase < PHASES; phase++) {
		if (phase)
			nanosleep(&gap, NULL);

		double start = now();
		long calls = 0;

		do
			calls += work(phase, argc > 3);
		while (now() < start + seconds);
		printf("%.6f %.6f %ld\n", start, now(), calls);
	}
	return 0;
}
