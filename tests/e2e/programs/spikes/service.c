#include "service.h"
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static volatile long sink;

long tiny(long n)
{
	return n + 1;
}

void fetch(long microseconds)
{
	sink = usleep(microseconds);
}

void handle(long microseconds, long tiny_calls)
{
	if (microseconds)
		fetch(microseconds);
	for (long i = 0; i < tiny_calls; i++)
		sink = tiny(i);
}

void transfer(pthread_mutex_t *from, pthread_mutex_t *to, pthread_barrier_t *both_hold_one)
{
	/* Another function than the one that will hang, so that none of its calls returns. */
	if (pthread_mutex_trylock(from))
		abort();
	if (both_hold_one)
		pthread_barrier_wait(both_hold_one);
	pthread_mutex_lock(to);
	pthread_mutex_unlock(to);
	sink = pthread_mutex_unlock(from);
}

void next_job(int input)
{
	char byte;

	sink = poll(&(struct pollfd){ input, POLLIN, 0 }, 1, -1);
	sink = read(input, &byte, 1);
}
