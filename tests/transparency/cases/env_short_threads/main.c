#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

extern atomic_long step_calls;
long step(long n);

static void *work(void *unused)
{
	assert(step(step(step(0))) == 3);
	return unused;
}

int main(void)
{
	for (int batch = 0; batch < 2500; batch++) {
		pthread_t threads[4];
		for (int i = 0; i < 4; i++)
			assert(pthread_create(&threads[i], NULL, work, NULL) == 0);
		for (int i = 0; i < 4; i++)
			assert(pthread_join(threads[i], NULL) == 0);
	}
	printf("calls step %ld\nok\n", (long)step_calls);
}
