#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum {
	COROUTINES = 4,
	ROUNDS = 100,
	STACK = 65536
};

extern long suspend_calls;
long suspend(ucontext_t *self, ucontext_t *scheduler, long n);

static ucontext_t scheduler, context[COROUTINES];
static char stack[STACK], saved[COROUTINES][STACK];
static long total[COROUTINES];

/* Two bodies with frames of one size: the same stack slot holds different return addresses. */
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
	context[id].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK };
	context[id].uc_link = &scheduler;
	makecontext(&context[id], (void (*)(void))(id % 2 ? add : subtract), 1, id);
	memcpy(saved[id], stack, STACK);
}

static void resume(int id)
{
	memcpy(stack, saved[id], STACK);
	swapcontext(&scheduler, &context[id]);
	memcpy(saved[id], stack, STACK);
}

int main(void)
{
	for (int id = 0; id < COROUTINES; id++)
		create(id);
	for (int turn = 0; turn < (ROUNDS + 1) * COROUTINES; turn++)
		resume(turn % COROUTINES);
	for (int id = 0; id < COROUTINES; id++)
		assert(total[id] == (id % 2 ? ROUNDS : -ROUNDS) * (id + 1));
	printf("calls suspend %ld\nok\n", suspend_calls);
}
