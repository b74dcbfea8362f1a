#include <assert.h>
#include <stdio.h>
#include <sys/wait.h>

extern long vfork_calls, spawn_calls, twice_calls, leave_calls;
int twice(int n);
pid_t spawn(int n);

int main(void)
{
	for (int i = 0; i < 50; i++) {
		int status;
		pid_t child = spawn(i);
		assert(child > 0 && waitpid(child, &status, 0) == child);
		assert(WIFEXITED(status) && WEXITSTATUS(status) == twice(i));
	}
	printf("calls vfork %ld\ncalls spawn %ld\n", vfork_calls, spawn_calls);
	printf("calls twice %ld\ncalls leave %ld\nok\n", twice_calls, leave_calls);
}
