/* Coroutines that take turns, and suspend inside a call. */
#include <assert.h>
#include <stdio.h>
#include <ucontext.h>

enum {
	COROUTINES = 8,
	ROUNDS = 100,
	STACK_BYTES = 65536
};

extern long suspend_calls;
long suspend(ucontext_t *self, ucontext_t *scheduler, long n);

static ucontext_t scheduler, context[COROUTINES];
static long total[COROUTINES];

/*
 * There are two bodies, so that a return to the wrong call site shows in the totals. Their frames
 * have one size, so on a shared stack the same slot holds different return addresses.
 */
static inline void add(int id)
{
	for (int i = 0; i < ROUNDS; i++)
		total[id] += suspend(&context[id], &scheduler, id);
}

static inline void subtract(int id)
{
	for (int i = 0; i < ROUNDS; i++)
		total[id] -= suspend(&context[id], &scheduler, id);
}

static inline void create(int id, void *stack)
{
	getcontext(&context[id]);
	context[id].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	context[id].uc_link = &scheduler;
	makecontext(&context[id], (void (*)(void))(id % 2 ? add : subtract), 1, id);
}

/* Resumes each in turn until all have ended, then checks their totals and prints the verdict. */
static inline void run_all(void (*resume)(int id))
{
	for (int turn = 0; turn < (ROUNDS + 1) * COROUTINES; turn++)
		resume(turn % COROUTINES);
	for (int id = 0; id < COROUTINES; id++)
		assert(total[id] == (id % 2 ? ROUNDS : -ROUNDS) * (id + 1));
	printf("calls suspend %ld\nok\n", suspend_calls);
}
