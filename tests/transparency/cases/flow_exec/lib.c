#include <stdio.h>
#include <unistd.h>

long step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

int replace(const char *path, const char *argument)
{
	dprintf(1, "calls replace 1\n");
	return execl(path, path, argument, (char *)NULL);
}
