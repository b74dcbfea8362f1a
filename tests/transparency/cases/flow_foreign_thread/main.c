#include <assert.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../../common/older_systems.h"

enum {
	CALLS = 10000,
	BLOCK_BYTES = 64 << 10,
	/* Less than this lies on either side of a real thread pointer. */
	COPIED_BYTES = 1024,
	FILLING = 0xa5
};

extern atomic_long step_calls;
long step(long n);

static int clone_calls;

static int work(void *unused)
{
	for (long i = 0; i < CALLS; i++)
		if (step(i) != i + 1)
			return 1;
	return unused != NULL;
}

static void work_beside_child(int flags, void *thread_pointer)
{
	static _Alignas(16) char stack[64 << 10];
	int status, child = clone(work, stack + sizeof stack, flags | CLONE_SETTLS | SIGCHLD, NULL,
				  NULL, thread_pointer, NULL);

	clone_calls++;
	assert(child > 0 && work(NULL) == 0);
	assert(waitpid(child, &status, 0) == child && status == 0);
	/* Such a child counted in its own memory. */
	if (!(flags & CLONE_VM))
		step_calls += CALLS;
}

static char *new_block(int access)
{
	char *block = mmap(NULL, BLOCK_BYTES, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert(block != MAP_FAILED);
	return block;
}

int main(void)
{
	static const int ways[] = { CLONE_VM | CLONE_VFORK, 0, CLONE_VM };
	char *zeroed = new_block(PROT_READ);
	char *unmapped = new_block(PROT_NONE);
	char *filled = memset(new_block(PROT_READ | PROT_WRITE), FILLING, BLOCK_BYTES);
	char *copied = new_block(PROT_READ | PROT_WRITE) + BLOCK_BYTES / 2;

	/* The kernel refuses this one, so the thread goes on as it was. */
	assert(clone(work, copied, CLONE_VM | CLONE_THREAD, NULL) == -1);
	clone_calls++;
	assert(work(NULL) == 0);
	memcpy(copied - COPIED_BYTES, (char *)__builtin_thread_pointer() - COPIED_BYTES,
	       2 * COPIED_BYTES);
	*(char **)copied = copied;
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		work_beside_child(ways[i], zeroed + BLOCK_BYTES / 2);
		work_beside_child(ways[i], unmapped + BLOCK_BYTES / 2);
		work_beside_child(ways[i], filled + BLOCK_BYTES / 2);
		work_beside_child(ways[i], NULL);
		work_beside_child(ways[i], ways[i] ? copied : (char *)64);
	}
	assert(work(NULL) == 0);
	for (int i = 0; i < BLOCK_BYTES; i++)
		assert((unsigned char)filled[i] == FILLING);
	printf("calls step %ld\ncalls clone %d\nok\n", step_calls, clone_calls);
}
