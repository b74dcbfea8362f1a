#include <pthread.h>
#include <stdatomic.h>

atomic_long meet_calls, step_calls;

long meet(pthread_barrier_t *barrier, long id)
{
	meet_calls++;
	pthread_barrier_wait(barrier);
	return id;
}

long step(long n)
{
	step_calls++;
	return n + 1;
}
