#include <assert.h>
#include <signal.h>
#include <stdio.h>

extern volatile long interrupt_calls, step_calls;
long step(long n);
long interrupt(long n);

static volatile long handled;

static void on_signal(int number)
{
	stack_t now;
	assert(number == SIGUSR1 && sigaltstack(NULL, &now) == 0 && now.ss_flags == SS_ONSTACK);
	handled = step(handled);
}

int main(void)
{
	/* In main's frame: a higher stack pointer does not mean that the frames below are dead. */
	char alternate[65536];
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK };
	assert(sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof alternate }, NULL) ==
	       0);
	assert(sigaction(SIGUSR1, &action, NULL) == 0);
	for (long i = 0; i < 5000; i++)
		assert(interrupt(i) == i + 2 && handled == i + 1);
	printf("calls interrupt %ld\ncalls step %ld\nok\n", interrupt_calls, step_calls);
}
