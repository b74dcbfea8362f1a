#include <assert.h>
#include <pthread.h>
#include <stdio.h>

extern long even_calls, odd_calls;
long even(long n, long sum);

static void *work(void *unused)
{
	assert(even(200000, 0) == 300000);
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	assert(pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
	assert(pthread_create(&thread, &attributes, work, NULL) == 0);
	assert(pthread_join(thread, NULL) == 0);
	printf("calls even %ld\ncalls odd %ld\nok\n", even_calls, odd_calls);
}
