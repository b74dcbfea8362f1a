#include "../../common/race.h"
#include <pthread.h>
#include <stdio.h>

static void race_and_count(atomic_int *arrivals, int side)
{
	race(arrivals, side);
	printf("calls step %ld\n", step_calls);
}

static void *rival(void *arrivals)
{
	race_and_count(arrivals, 1);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	atomic_int arrivals = 0;
	assert(pthread_create(&thread, NULL, rival, &arrivals) == 0);
	race_and_count(&arrivals, 0);
	assert(pthread_join(thread, NULL) == 0);
	puts("ok");
}
