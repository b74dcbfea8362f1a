#include <unistd.h>

long split_calls, step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

pid_t split(void)
{
	split_calls++;
	pid_t child = fork();
	if (child == 0)
		split_calls = step_calls = 0;
	return child;
}
