/* Steps through timed calls. In each round a handler calls summit() one instruction later. */
#include "summit.h"
#include <signal.h>
#include <ucontext.h>

#define TRAP_FLAG 0x100
#define ROUNDS 300

/* After so many long calls, a stepped one is not among the slowest, and has the short exit. */
#define LONG_CALLS 40
#define LONG_MICROSECONDS 3000

static volatile int steps_left;

FRAME void handler(int number, siginfo_t *details, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];

	(void)details;
	*flags |= TRAP_FLAG;
	if (--steps_left)
		return;
	*flags &= ~TRAP_FLAG;
	summit(number);
	STAY();
}

FRAME void doze(long microseconds)
{
	nap(microseconds);
	STAY();
}

FRAME void sweep(void)
{
	for (int round = 1; round <= ROUNDS; round++) {
		steps_left = round;
		__asm__ volatile("int3");
		while (steps_left)
			doze(0);
	}
}

int main(void)
{
	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = handler, .sa_flags = SA_SIGINFO },
		  NULL);
	doze(0);
	sweep();
	for (int i = 0; i < LONG_CALLS; i++)
		doze(LONG_MICROSECONDS);
	sweep();
	return 0;
}
