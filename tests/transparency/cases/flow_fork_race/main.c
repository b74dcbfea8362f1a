#include "../../common/race.h"
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	int status;
	atomic_int *arrivals =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert(arrivals != MAP_FAILED);
	assert(step(0) == 1); /* the child inherits whatever this call set up */
	pid_t child = fork();
	assert(child >= 0);
	if (child == 0)
		step_calls = 0;
	race(arrivals, child == 0);
	if (child)
		assert(wait(&status) == child && status == 0);
	printf("calls step %ld\n%s", step_calls, child ? "ok\n" : "");
}
