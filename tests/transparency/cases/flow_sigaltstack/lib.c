#include <signal.h>

volatile long interrupt_calls, step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

long interrupt(long n)
{
	interrupt_calls++;
	raise(SIGUSR1);
	return n + 2;
}
