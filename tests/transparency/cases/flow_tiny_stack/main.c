#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

extern long step_calls;
long step(long n);

/* Thread data comes out of this too, and glibc keeps 1.5 KiB more of it on aarch64. */
#ifdef __aarch64__
#define FREE_STACK_BYTES (8192 + 1536)
#else
#define FREE_STACK_BYTES 8192
#endif

static void *work(void *unused)
{
	const int ballast_bytes = PTHREAD_STACK_MIN - FREE_STACK_BYTES;
	volatile char ballast[ballast_bytes];
	for (int i = 0; i < ballast_bytes; i++)
		ballast[i] = i % 100;
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	for (int i = 0; i < ballast_bytes; i++)
		assert(ballast[i] == i % 100);
	return unused;
}

int main(void)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	assert(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
	for (int i = 0; i < 8; i++) {
		pthread_t thread;
		assert(pthread_create(&thread, &attributes, work, NULL) == 0);
		assert(pthread_join(thread, NULL) == 0);
	}
	printf("calls step %ld\nok\n", step_calls);
}
