#include <dlfcn.h>
#include <setjmp.h>
#include <unistd.h>

int guarded_calls;

int guarded(void)
{
	jmp_buf back;

	guarded_calls++;
	if (!setjmp(back))
		longjmp(back, 1);

	pid_t (*next)(void) = (pid_t(*)(void))dlsym(RTLD_NEXT, "getppid");

	return next() > 0;
}

int guarded_tail(void)
{
	return guarded();
}

void *next_symbol(const char *name)
{
	void *volatile found = dlsym(RTLD_NEXT, name);

	return found;
}
