#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <ucontext.h>

extern long suspend_calls;
long suspend(ucontext_t *self, ucontext_t *scheduler, long n);

static ucontext_t scheduler, coroutine;
static char stack[65536];
static long total;

static void body(void)
{
	for (long i = 0; i < 100; i++)
		total += suspend(&coroutine, &scheduler, i);
}

static void *resume(void *unused)
{
	swapcontext(&scheduler, &coroutine);
	return unused;
}

int main(void)
{
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
	coroutine.uc_link = &scheduler;
	makecontext(&coroutine, body, 0);

	resume(NULL);
	for (int i = 0; i < 50; i++) {
		pthread_t thread;
		assert(pthread_create(&thread, NULL, resume, NULL) == 0);
		assert(pthread_join(thread, NULL) == 0);
		resume(NULL);
	}
	assert(total == 5050);
	printf("calls suspend %ld\nok\n", suspend_calls);
}
