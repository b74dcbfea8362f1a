/* Coroutines that take turns, each suspended inside a region. */
#include <tscprof.h>
#include <ucontext.h>
#include <unistd.h>

#define COROUTINES 5
#define TURNS 40
#define STACK_BYTES 65536

static ucontext_t scheduler, coroutines[COROUTINES];
static char stacks[COROUTINES][STACK_BYTES];

static void take_turns(int number)
{
	for (;;) {
		TSCPROF_SCOPE("turn");
		getppid();
		swapcontext(&coroutines[number], &scheduler);
		getppid();
	}
}

static void create(int number)
{
	getcontext(&coroutines[number]);
	coroutines[number].uc_stack = (stack_t){ .ss_sp = stacks[number], .ss_size = STACK_BYTES };
	makecontext(&coroutines[number], (void (*)(void))take_turns, 1, number);
}

int main(void)
{
	for (int i = 0; i < COROUTINES; i++)
		create(i);
	for (int i = 0; i < TURNS * COROUTINES; i++)
		swapcontext(&scheduler, &coroutines[i % COROUTINES]);
	return 0;
}
