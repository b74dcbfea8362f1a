#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

extern long step_calls;
long step(long n);

static void *work(void *unused)
{
	for (long i = 0; i < 50000; i++)
		assert(step(i) == i + 1);
	return unused;
}

int main(void)
{
	pthread_t thread;
	assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4096, 4096 }) == 0);
	work(NULL);
	assert(pthread_create(&thread, NULL, work, NULL) == 0);
	assert(pthread_join(thread, NULL) == 0);
	printf("calls step %ld\nok\n", step_calls);
}
