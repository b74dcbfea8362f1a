/* Makes calls that outlive an exec, a stack or a thread, as its argument says. */
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define STACKS 8
#define STACK_BYTES 65536
#define ROUNDS 100
/* More than a segment holds, so that one thread folds before the other. */
#define HOPS 3000

void tick(long *entered);
void during(void (*callback)(void));

static char stacks[STACKS][STACK_BYTES];

static void make_context(ucontext_t *context, void *stack, ucontext_t *link, void (*body)(void))
{
	getcontext(context);
	context->uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	context->uc_link = link;
	makecontext(context, body, 0);
}

static void fail_to_exec(void)
{
	execl("/nonexistent", "nonexistent", NULL);
	tick(NULL);
}

static void *tick_once(void *unused)
{
	tick(NULL);
	return unused;
}

static void fail_often(void)
{
	pthread_t thread;

	assert(!pthread_create(&thread, NULL, tick_once, NULL) && !pthread_join(thread, NULL));
	for (int i = 0; i < ROUNDS; i++)
		during(fail_to_exec);
}

static void climb(void);

static void climb_during(void)
{
	during(climb);
}

static void climb(void)
{
	static int level;
	ucontext_t here;
	ucontext_t there;

	if (level == STACKS) {
		tick(NULL);
		return;
	}
	make_context(&there, stacks[level++], &here, climb_during);
	swapcontext(&here, &there);
}

static ucontext_t coroutine, home;
static sem_t turns[2];

static void yield(void)
{
	swapcontext(&coroutine, &home);
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Prints how long its calls took in all. */
static void hop(void)
{
	long start_ns = now_ns();

	for (int i = 0; i < 2 * HOPS; i++)
		during(yield);
	printf("%ld\n", now_ns() - start_ns);
}

static void *take_turns(void *side)
{
	uintptr_t own = (uintptr_t)side;

	for (int turn = (int)own; turn <= 2 * HOPS; turn += 2) {
		sem_wait(&turns[own]);
		swapcontext(&home, &coroutine);
		sem_post(&turns[!own]);
	}
	return NULL;
}

static void hop_between_threads(void)
{
	pthread_t thread;

	make_context(&coroutine, stacks[0], &home, hop);
	sem_init(&turns[0], 0, 1);
	sem_init(&turns[1], 0, 0);
	assert(!pthread_create(&thread, NULL, take_turns, (void *)1));
	take_turns(NULL);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "exec"))
		fail_often();
	else if (!strcmp(argv[1], "climb"))
		climb();
	else
		hop_between_threads();
	fflush(stdout);
	return argc > 2 ? raise(SIGKILL) : 0;
}
