#include "work.h"
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

/* After a call, it keeps the compiler from turning that call into a jump. */
#define BARRIER() __asm__ volatile("")

void leaf(long rounds)
{
	while (rounds-- > 0)
		BARRIER();
}

void branch(long leaves)
{
	for (long i = 0; i < leaves; i++)
		leaf(100 * i);
	BARRIER();
}

/* The compiler would otherwise turn the recursion into a local call, or a loop. */
static void (*volatile recurse_again)(long depth) = recurse;

void recurse(long depth)
{
	if (depth)
		recurse_again(depth - 1);
	leaf(200);
	BARRIER();
}

void jump_to_leaf(long rounds)
{
	leaf(rounds);
}

void call_back(void (*callback)(void))
{
	callback();
	BARRIER();
}

long negate(long value)
{
	return -value;
}

void touch(long pages)
{
	long page_bytes = sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, pages * page_bytes, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert(memory != MAP_FAILED);
	for (long i = 0; i < pages; i++)
		memory[i * page_bytes] = 1;
}

void *who_calls(void)
{
	return __builtin_return_address(0);
}

void mangled(void)
{
	BARRIER();
}
