/* A child with a zeroed thread block makes a first call through a lazy slot, and marks a region. */
#include "steps.h"
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <tscprof.h>

static __attribute__((noinline)) void mark(void)
{
	TSCPROF_BEGIN("marked");
	TSCPROF_END("marked");
}

static int child(void *unused)
{
	tick(unused);
	mark();
	return 0;
}

int main(void)
{
	static _Alignas(64) char stack[64 << 10], block[64 << 10];
	int status;

	mark();

	int pid =
		clone(child, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | CLONE_SETTLS | SIGCHLD,
		      NULL, NULL, block + sizeof(block) / 2, NULL);

	assert(waitpid(pid, &status, 0) == pid && status == 0);
	mark();
	return 0;
}
