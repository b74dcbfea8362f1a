#include <ucontext.h>

long suspend_calls;

long suspend(ucontext_t *self, ucontext_t *scheduler, long n)
{
	suspend_calls++;
	swapcontext(self, scheduler);
	return n + 1;
}
