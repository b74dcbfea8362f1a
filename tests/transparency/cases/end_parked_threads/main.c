#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

extern atomic_long step_calls, park_calls;
long step(long n);
void park(sem_t *parked);

static sem_t parked;

static void *work(void *unused)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	park(&parked);
	return unused;
}

int main(void)
{
	pthread_t thread;
	sem_init(&parked, 0, 0);
	for (int i = 0; i < 8; i++)
		assert(pthread_create(&thread, NULL, work, NULL) == 0);
	for (int i = 0; i < 8; i++)
		assert(sem_wait(&parked) == 0);
	printf("calls step %ld\ncalls park %ld\nok\n", (long)step_calls, (long)park_calls);
}
