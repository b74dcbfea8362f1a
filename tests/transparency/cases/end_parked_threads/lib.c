#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

atomic_long step_calls, park_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

void park(sem_t *parked)
{
	park_calls++;
	sem_post(parked);
	for (;;)
		pause();
}
