#include <assert.h>
#include <stdio.h>
#include <ucontext.h>

enum {
	COROUTINES = 8,
	ROUNDS = 100
};

extern long suspend_calls;
long suspend(ucontext_t *self, ucontext_t *scheduler, long n);

static ucontext_t scheduler, context[COROUTINES];
static char stack[COROUTINES][65536];
static long total[COROUTINES];

/* Two bodies, so that returning to the wrong call site shows in the totals. */
static void add(int id)
{
	for (int i = 0; i < ROUNDS; i++)
		total[id] += suspend(&context[id], &scheduler, id);
}

static void subtract(int id)
{
	for (int i = 0; i < ROUNDS; i++)
		total[id] -= suspend(&context[id], &scheduler, id);
}

static void create(int id)
{
	getcontext(&context[id]);
	context[id].uc_stack = (stack_t){ .ss_sp = stack[id], .ss_size = sizeof stack[id] };
	context[id].uc_link = &scheduler;
	makecontext(&context[id], (void (*)(void))(id % 2 ? add : subtract), 1, id);
}

int main(void)
{
	for (int id = 0; id < COROUTINES; id++)
		create(id);
	for (int turn = 0; turn < (ROUNDS + 1) * COROUTINES; turn++)
		swapcontext(&scheduler, &context[turn % COROUTINES]);
	for (int id = 0; id < COROUTINES; id++)
		assert(total[id] == (id % 2 ? ROUNDS : -ROUNDS) * (id + 1));
	printf("calls suspend %ld\nok\n", suspend_calls);
}
