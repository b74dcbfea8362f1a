#include <assert.h>
#include <stdio.h>
#include <sys/wait.h>

extern long split_calls, step_calls;
long step(long n);
pid_t split(void);

static void work(void)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
}

int main(void)
{
	work();
	for (int i = 0; i < 4; i++) {
		pid_t child = split();
		assert(child >= 0);
		if (child == 0) {
			work();
			printf("calls step %ld\n", step_calls);
			return 0;
		}
	}
	work();
	for (int i = 0, status; i < 4; i++)
		assert(wait(&status) > 0 && status == 0);
	printf("calls step %ld\ncalls split %ld\nok\n", step_calls, split_calls);
}
