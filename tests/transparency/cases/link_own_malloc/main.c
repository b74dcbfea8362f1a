#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

extern long make_node_calls, round_up_calls;
size_t round_up(size_t size);
long *make_node(long value);

static _Alignas(16) char arena[64 << 20];
static size_t used;
static volatile int busy, working;

void *malloc(size_t size)
{
	if (busy++)
		__builtin_trap();
	size = working ? round_up(size) : (size + 15) & ~(size_t)15;
	char *block = size < sizeof arena - used ? arena + used : NULL;
	if (block)
		used += size;
	busy--;
	return block;
}

void *calloc(size_t count, size_t size)
{
	return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
	void *block = malloc(size);
	return block && old ? memmove(block, old, size) : block;
}

void free(void *block)
{
	(void)block;
}

static void *work(void *unused)
{
	size_t before = used;
	working = 1;
	for (long i = 0; i < 1000; i++)
		assert(*make_node(i) == i);
	working = 0;
	assert(used - before == 16000); /* these were the only allocations */
	return unused;
}

int main(void)
{
	pthread_t thread;
	assert(pthread_create(&thread, NULL, work, NULL) == 0);
	assert(pthread_join(thread, NULL) == 0);
	printf("calls make_node %ld\ncalls round_up %ld\nok\n", make_node_calls, round_up_calls);
}
