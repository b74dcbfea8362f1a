/*
 * Usage: victim TALLY SHAPE THREADS
 * Calls tick() until it is killed, and keeps count in a shared file.
 */
#include "steps.h"
#include "tally.h"
#include <stdbool.h>

#define MAX_DEPTH 40

static bool is_nested;

static void *work(void *argument)
{
	struct tally *tally = argument;

	for (int round = 0;; round++) {
		if (is_nested) {
			nest(round % MAX_DEPTH, &tally->began, &tally->entered);
		} else {
			++*(volatile long *)&tally->began;
			tick(&tally->entered);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	assert(argc == 4);

	struct tally *tallies = tallies_map(argv[1]);
	pthread_t thread;

	is_nested = strcmp(argv[2], "nested") == 0;
	for (long i = 1; i < number(argv[3]); i++)
		assert(pthread_create(&thread, NULL, work, &tallies[i]) == 0);
	work(&tallies[0]);
}
