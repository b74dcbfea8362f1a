/*
 * growing MODE COUNT: makes the profiler's records grow, and prints the most CPU time, in
 * milliseconds, that passed in a thread between two looks at its clock, a few calls apart.
 *
 *	paths      COUNT calls, nearly all on a call path of their own
 *	depth      a recursion COUNT deep
 *	coroutines COUNT coroutines, each waiting inside a call
 *	threads    COUNT threads at once, each with a few calls
 *	successors COUNT calls as in `paths` on one thread, and then a few on the next
 *	victims    the same in a few children that are killed, and then a few in the next
 *	crowd      COUNT children, many at once, each with some MiB of such paths
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define PATH_CALLS 10
#define CALLS_PER_THREAD 10
#define VICTIMS 4
#define CROWD_AT_ONCE 16
#define CROWD_CALLS 8000
#define SMALL_STACK_BYTES (64 << 10)
#define BYTES_PER_LEVEL 128
#define KEEP __attribute__((noinline, patchable_function_entry(5)))

static double longest_ms;
static __thread double last_ms;
static long count;

static inline __attribute__((always_inline)) void look_at_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);

	double ms = now.tv_sec * 1e3 + now.tv_nsec / 1e6;

	if (last_ms && ms - last_ms > longest_ms)
		longest_ms = ms - last_ms;
	last_ms = ms;
}

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL(X) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4)
#define BRANCHES 32

static void (*const branches[BRANCHES])(int);
static unsigned long seed = 88172645463325252;

#define DEFINE(n)                                            \
	static KEEP void step##n(int left)                   \
	{                                                    \
		seed ^= seed << 13;                          \
		seed ^= seed >> 7;                           \
		seed ^= seed << 17;                          \
		if (left)                                    \
			branches[seed % BRANCHES](left - 1); \
		__asm__ volatile("");                        \
	}
#define NAME(n) step##n,
ALL(DEFINE)
static void (*const branches[BRANCHES])(int) = { ALL(NAME) };

static void *take_paths(void *unused)
{
	for (long left = count / PATH_CALLS; left; left--) {
		look_at_clock();
		step10(PATH_CALLS - 1);
	}
	return unused;
}

static KEEP void step_down(long left)
{
	look_at_clock();
	if (left > 1)
		step_down(left - 1);
	look_at_clock();
}

static void *recurse(void *unused)
{
	step_down(count);
	return unused;
}

static ucontext_t scheduler;

static KEEP void step_aside(void)
{
	ucontext_t waiting;

	look_at_clock();
	swapcontext(&waiting, &scheduler);
}

static KEEP void step_in(void)
{
	ucontext_t context;

	getcontext(&context);
	context.uc_stack = (stack_t){ malloc(SMALL_STACK_BYTES), 0, SMALL_STACK_BYTES };
	makecontext(&context, step_aside, 0);
	swapcontext(&scheduler, &context);
}

static void *start_coroutines(void *unused)
{
	for (long left = count; left; left--)
		step_in();
	return unused;
}

static pthread_barrier_t all_have_called;

static void *call_and_wait(void *unused)
{
	for (int i = 0; i < CALLS_PER_THREAD; i++) {
		look_at_clock();
		step10(0);
	}
	pthread_barrier_wait(&all_have_called);
	return unused;
}

static void run_threads(void *(*work)(void *), long threads, size_t stack_bytes)
{
	pthread_t *ids = calloc(threads, sizeof(*ids));
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_bytes);
	pthread_barrier_init(&all_have_called, NULL, threads);
	for (long i = 0; i < threads; i++)
		if (pthread_create(&ids[i], &attributes, work, NULL))
			exit(1);
	for (long i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
	free(ids);
}

/* Each ends at another point of its ring. */
static void run_victims(void)
{
	for (int i = 0; i < VICTIMS; i++, count += PATH_CALLS) {
		if (!fork()) {
			take_paths(NULL);
			raise(SIGKILL);
		}
		wait(NULL);
	}
}

/* Together they make results faster than one of them can merge those. */
static void run_crowd(long children)
{
	count = CROWD_CALLS;
	for (long i = 0; i < children + CROWD_AT_ONCE; i++) {
		if (i >= CROWD_AT_ONCE)
			wait(NULL);
		if (i < children && !fork()) {
			take_paths(NULL);
			_exit(0);
		}
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	count = strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "threads") == 0)
		run_threads(call_and_wait, count, SMALL_STACK_BYTES);
	else if (strcmp(argv[1], "depth") == 0)
		run_threads(recurse, 1, SMALL_STACK_BYTES + count * BYTES_PER_LEVEL);
	else if (strcmp(argv[1], "coroutines") == 0)
		run_threads(start_coroutines, 1, SMALL_STACK_BYTES);
	else if (strcmp(argv[1], "victims") == 0)
		run_victims();
	else if (strcmp(argv[1], "crowd") == 0)
		run_crowd(count);
	else
		run_threads(take_paths, 1, SMALL_STACK_BYTES);
	if (strcmp(argv[1], "successors") == 0 || strcmp(argv[1], "victims") == 0) {
		longest_ms = 0;
		run_threads(call_and_wait, 1, SMALL_STACK_BYTES);
	}
	printf("%.3f\n", longest_ms);
	return 0;
}
