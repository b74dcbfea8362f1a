/*
 * Usage: regions lengths | stopwatch | empty | marked | dynamic | nested | called | rate
 * The first two time chains of known length, as regions or with a stopwatch. The next five print
 * the nanoseconds of each item in a loop, and the last the milliseconds to find the counter's rate.
 */
#include <string.h>
#include <tscprof.h>

#include "chains.h"
#include "measuring.h"

#define LENGTH_ROUNDS 4000
#define BATCHES 15
#define BATCH_TURNS 50000

long leaf(long value);

/* Keeps intervals from locking on to the counter's step. */
static void dither(int round)
{
	for (int turns = round * 29 % 67; turns; turns--)
		__asm__ volatile("");
	tscprof_fence_();
}

#define AS_REGION(kind, cycles)                               \
	for (int round = 0; round < LENGTH_ROUNDS; round++) { \
		dither(round);                                \
		TSCPROF_BEGIN(#kind "_" #cycles);             \
		RUN_CHAIN(kind, cycles, value);               \
		TSCPROF_END(#kind "_" #cycles);               \
	}

/* A plain mean leaves nothing out, so runs are too short for most to be interrupted, and warm. */
#define WITH_STOPWATCH(kind, cycles)                                                              \
	{                                                                                         \
		static struct tscprof_stopwatch watch;                                            \
		for (int round = -2; round < 500000 / ((cycles) + 500); round++) {                \
			if (round <= 0)                                                           \
				watch = (struct tscprof_stopwatch)TSCPROF_STOPWATCH(#kind         \
										    "_" #cycles); \
			dither(round + 2);                                                        \
			tscprof_stopwatch_begin(&watch);                                          \
			RUN_CHAIN(kind, cycles, value);                                           \
			tscprof_stopwatch_end(&watch);                                            \
		}                                                                                 \
		printf("%s %.1f\n", watch.name, tscprof_stopwatch_read(&watch).mean);             \
	}

static void as_regions(long value)
{
	EACH_LENGTH(AS_REGION, imul)
	EACH_LENGTH(AS_REGION, add)
}

static void with_stopwatch(long value)
{
	EACH_LENGTH(WITH_STOPWATCH, imul)
	EACH_LENGTH(WITH_STOPWATCH, add)
}

static void empty(void)
{
	for (int i = 0; i < BATCH_TURNS; i++)
		__asm__ volatile("");
}

static void marked(void)
{
	for (int i = 0; i < BATCH_TURNS; i++) {
		TSCPROF_SCOPE("marked");
	}
}

static void dynamic(void)
{
	static const char *const names[] = { "select", "insert", "update", "commit" };

	for (int i = 0; i < BATCH_TURNS; i++) {
		TSCPROF_SCOPE_DYNAMIC(names[i % (sizeof(names) / sizeof(*names))]);
	}
}

static void nested(void)
{
	for (int i = 0; i < BATCH_TURNS / 2; i++) {
		TSCPROF_SCOPE("outer");
		TSCPROF_SCOPE("inner");
	}
}

static void called(void)
{
	for (int i = 0; i < BATCH_TURNS; i++)
		leaf(i);
}

static void print_turn_ns(void (*batch)(void))
{
	double turn_ns[BATCHES];

	for (int i = 0; i < BATCHES; i++) {
		double start_ns = now_ns();

		batch();
		turn_ns[i] = (now_ns() - start_ns) / BATCH_TURNS;
	}
	printf("%.3f\n", median_of(turn_ns, BATCHES));
}

static void print_rate_ms(void)
{
	double start_ns = now_ns();

	tscprof_ticks_per_second();
	printf("%.3f\n", (now_ns() - start_ns) / 1e6);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";

	if (!strcmp(mode, "lengths"))
		as_regions(argc);
	else if (!strcmp(mode, "stopwatch"))
		with_stopwatch(argc);
	else if (!strcmp(mode, "empty"))
		print_turn_ns(empty);
	else if (!strcmp(mode, "marked"))
		print_turn_ns(marked);
	else if (!strcmp(mode, "dynamic"))
		print_turn_ns(dynamic);
	else if (!strcmp(mode, "nested"))
		print_turn_ns(nested);
	else if (!strcmp(mode, "called"))
		print_turn_ns(called);
	else if (!strcmp(mode, "rate"))
		print_rate_ms();
	else
		return 2;
	return 0;
}
