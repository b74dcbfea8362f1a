#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

extern atomic_long step_calls;
long step(long n);

static void *work(void *unused)
{
	for (long i = 0; i < 10000; i++)
		assert(step(i) == i + 1);
	return unused;
}

int main(void)
{
	pthread_t threads[8];
	pthread_attr_t attributes;
	assert(setrlimit(RLIMIT_AS, &(struct rlimit){ 256 << 20, 256 << 20 }) == 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	for (int i = 0; i < 8; i++)
		assert(pthread_create(&threads[i], &attributes, work, NULL) == 0);
	for (int i = 0; i < 8; i++)
		assert(pthread_join(threads[i], NULL) == 0);
	assert(mmap(NULL, 128 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	printf("calls step %ld\nok\n", (long)step_calls);
}
