#include <assert.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

extern long step_calls;
long step(long n);

static int work(void *unused)
{
	for (long i = 0; i < 200000; i++)
		assert(step(i) == i + 1);
	return unused != NULL;
}

int main(void)
{
	static char stack[1 << 16] __attribute__((aligned(16)));
	int status;

	step(0);

	pid_t child = clone(work, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL);

	work(NULL);
	assert(waitpid(child, &status, 0) == child && status == 0);
	printf("calls step %ld\nok\n", step_calls);
}
