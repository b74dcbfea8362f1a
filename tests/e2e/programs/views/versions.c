/* `versions CALLS TURNS [ENDING]`: ENDING is an exit status, or `abort`. -DINLINED hides step(). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef INLINED
#define STEP static inline __attribute__((always_inline))
#else
#define STEP __attribute__((noinline))
#endif

STEP void step(long turns)
{
	for (unsigned long state = 3; turns--; state *= state)
		__asm__ volatile("" : "+r"(state));
}

__attribute__((noinline)) void finish(void)
{
	puts("to stdout");
	fputs("to stderr\n", stderr);
}

int main(int argc, char **argv)
{
	long turns = strtol(argv[2], NULL, 10);

	for (long calls = strtol(argv[1], NULL, 10); calls; calls--)
		step(turns);
	finish();
	if (argc > 3 && !strcmp(argv[3], "abort"))
		abort();
	return argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
}
