#include <unistd.h>

long vfork_calls, spawn_calls, twice_calls, leave_calls;

int twice(int n)
{
	twice_calls++;
	return 2 * n;
}

void leave(int status)
{
	leave_calls++;
	_exit(status);
}

pid_t spawn(int n)
{
	spawn_calls++;
	vfork_calls++;
	pid_t child = vfork();
	if (child == 0)
		leave(twice(n));
	return child;
}
