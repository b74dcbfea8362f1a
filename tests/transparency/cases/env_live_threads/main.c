#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
	THREADS = 256
};

extern atomic_long meet_calls, step_calls;
long meet(pthread_barrier_t *barrier, long id);
long step(long n);

static pthread_barrier_t barrier;

static void *work(void *id)
{
	long n = meet(&barrier, (long)id);
	for (int i = 0; i < 400; i++)
		n = step(n);
	return (void *)n;
}

int main(void)
{
	pthread_t threads[THREADS];
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (long id = 0; id < THREADS; id++)
		assert(pthread_create(&threads[id], NULL, work, (void *)id) == 0);
	for (long id = 0; id < THREADS; id++) {
		void *result;
		assert(pthread_join(threads[id], &result) == 0 && (long)result == id + 400);
	}
	printf("calls meet %ld\ncalls step %ld\nok\n", (long)meet_calls, (long)step_calls);
}
