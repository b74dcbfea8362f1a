/* A program's own functions, of each kind that a user may name. */
#include <stdio.h>
#include <unistd.h>

#define OWN __attribute__((noinline)) static
#define ROUNDS 10

long exported_outer(long number);

static volatile long sink;

OWN void parse_line(long number)
{
	sink += number;
}

OWN void parse_word(long number)
{
	sink -= number * 3;
}

static inline __attribute__((always_inline)) void vanished(void)
{
	sink++;
}

static inline __attribute__((always_inline)) void half_gone(void)
{
	sink--;
}

/* libc has one too. */
OWN void error(void)
{
	sink *= 2;
}

void same_code(long number) __attribute__((alias("parse_word")));

__attribute__((noinline)) static void *asks_for_caller(void)
{
	return __builtin_return_address(0);
}

int main(int argc, char **argv)
{
	void (*volatile out_of_line)(void) = half_gone;

	for (long i = 0; i < ROUNDS; i++) {
		parse_line(i);
		parse_word(i);
		vanished();
		half_gone();
		out_of_line();
		error();
		sink += exported_outer(i) + !asks_for_caller();
	}
	printf("%ld\n", sink);
	fflush(stdout);
	return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
