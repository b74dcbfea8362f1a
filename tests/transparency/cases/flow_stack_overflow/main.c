#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
	GUARD_BYTES = 64 << 10,
	STACK_BYTES = 256 << 10,
	MOST_ROOM_BYTES = 4096,
	ROOM_STEP_BYTES = 16,
	/* With this much left, a call must not overflow. */
	ENOUGH_ROOM_BYTES = 2048,
	/* Several segments' worth, so that every slow path is taken at each depth. */
	CALLS_PER_DEPTH = 5000
};

/* It uses no stack, so a call that reaches it is counted. */
extern long step_calls;
long step(long n);

static char *stack_bottom;
static sigjmp_buf escape;

static void on_overflow(int number)
{
	siglongjmp(escape, number);
}

static __attribute__((noinline)) void call_with_room(long room_bytes, long until)
{
	volatile char ballast[(char *)__builtin_frame_address(0) - stack_bottom - room_bytes];

	ballast[sizeof ballast - 1] = 0;
	while (step_calls < until)
		step(0);
}

static void *work(void *room)
{
	static char handler_stack[64 << 10];
	long until = step_calls + CALLS_PER_DEPTH;
	sigset_t blocked;

	assert(sigaltstack(&(stack_t){ handler_stack, 0, sizeof handler_stack }, NULL) == 0);
	/* The mask is not restored, so that one left by the profiler would show. */
	if (sigsetjmp(escape, 0) == 0)
		call_with_room((long)room, until);
	else
		assert((long)room < ENOUGH_ROOM_BYTES);
	assert(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGTERM));
	while (step_calls < until)
		step(0);
	return NULL;
}

/* The first depth of a pair meets a new thread, and the second a thread that is under way. */
static void *work_twice(void *room)
{
	work(room);
	return work((char *)room + ROOM_STEP_BYTES);
}

int main(void)
{
	struct sigaction action = { .sa_handler = on_overflow,
				    .sa_flags = SA_ONSTACK | SA_NODEFER };
	char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attributes;

	assert(guard != MAP_FAILED && mprotect(guard, GUARD_BYTES, PROT_NONE) == 0);
	stack_bottom = guard + GUARD_BYTES;
	assert(sigaction(SIGSEGV, &action, NULL) == 0 && pthread_attr_init(&attributes) == 0);
	assert(pthread_attr_setstack(&attributes, stack_bottom, STACK_BYTES) == 0);
	for (long room = 0; room < MOST_ROOM_BYTES; room += ROOM_STEP_BYTES) {
		pthread_t thread;

		assert(pthread_create(&thread, &attributes, work_twice, (void *)room) == 0);
		assert(pthread_join(thread, NULL) == 0);
	}
	printf("calls step %ld\nok\n", step_calls);
}
