/*
 * Usage: known_lengths ROUNDS [check]
 * Calls each function of chains.h, for a tool to time. With "check" it times them itself, back to
 * back, and prints "NAME CYCLES" for each and the core's speed as "ghz GHZ".
 */
#include <stdio.h>

#include "chains.h"
#include "measuring.h"

enum {
	CALLS_PER_ROUND = 200,
	CHECK_CYCLES = 300000,
};

/* A pause of varying length keeps calls from locking on to the counter's step. */
static void pause_briefly(void)
{
	static unsigned state = 1;

	state = state * 1664525 + 1013904223;
	for (unsigned turns = state >> 26; turns; turns--)
		__asm__ volatile("");
	__builtin_ia32_lfence();
}

#define DEFINE_CALLERS(kind, cycles)                                  \
	static void call_apart_##kind##_##cycles(void)                \
	{                                                             \
		for (long i = 0; i < CALLS_PER_ROUND; i++) {          \
			long own_work = i;                            \
			pause_briefly();                              \
			if (__builtin_strcmp(#kind, "inflight") == 0) \
				RUN_CHAIN(imul, 150, own_work);       \
			kind##_##cycles(i);                           \
		}                                                     \
	}                                                             \
	static void call_in_chain_##kind##_##cycles(void)             \
	{                                                             \
		long value = 1;                                       \
		for (long i = 0; i < CHECK_CYCLES / (cycles); i++)    \
			value = kind##_##cycles(value);               \
	}
#define DEFINE_PARENT_CALLERS(cycles, child_cycles) DEFINE_CALLERS(parent, cycles)
EACH_CHAIN(DEFINE_CALLERS)
EACH_FAMILY(DEFINE_PARENT_CALLERS)

#define ROW(kind, cycles)                                          \
	{ #kind "_" #cycles, cycles, call_apart_##kind##_##cycles, \
	  call_in_chain_##kind##_##cycles },
#define PARENT_ROW(cycles, child_cycles) ROW(parent, cycles)

static const struct subject {
	const char *name;
	long cycles;
	void (*call_apart)(void);
	void (*call_in_chain)(void);
} subjects[] = { EACH_CHAIN(ROW) EACH_FAMILY(PARENT_ROW) };

#define SUBJECT_COUNT (sizeof(subjects) / sizeof(*subjects))

static double ns_per_cycle(void (*call_in_chain)(void))
{
	double start_ns = now_ns();

	call_in_chain();
	return (now_ns() - start_ns) / CHECK_CYCLES;
}

/* The reference is timed beside each subject, because the core's speed drifts. */
static void check_lengths(long rounds)
{
	double ratios[rounds], reference_ns[rounds];

	for (size_t i = 0; i < SUBJECT_COUNT; i++) {
		for (long round = 0; round < rounds; round++) {
			reference_ns[round] = ns_per_cycle(call_in_chain_imul_3000);
			ratios[round] =
				ns_per_cycle(subjects[i].call_in_chain) / reference_ns[round];
		}
		printf("%s %.1f\n", subjects[i].name,
		       median_of(ratios, rounds) * subjects[i].cycles);
	}
	printf("ghz %.4f\n", 1 / median_of(reference_ns, rounds));
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	if (rounds < 1)
		return 2;
	if (argc > 2) {
		check_lengths(rounds);
		return 0;
	}
	for (long round = 0; round < rounds; round++)
		for (size_t i = 0; i < SUBJECT_COUNT; i++)
			subjects[i].call_apart();
	return 0;
}
