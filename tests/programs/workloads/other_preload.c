/* Another tool's preload: it interposes on getppid, and prints how often that was called. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static long calls;

pid_t getppid(void)
{
	pid_t (*next)(void) = dlsym(RTLD_NEXT, "getppid");

	calls++;
	return next();
}

__attribute__((destructor)) static void print_calls(void)
{
	printf("%ld calls of getppid\n", calls);
}
