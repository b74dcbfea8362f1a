/* The program in the released traces. Each argument names a scene, and they are played in order. */
#include "work.h"
#include <assert.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <tscprof.h>
#include <ucontext.h>
#include <unistd.h>

/* Enough calls to go round a thread's ring, which holds 8,186. */
#define MANY_CALLS 10000

static void nest(void)
{
	for (long i = 0; i < 6; i++)
		branch(i);
	recurse(4);
	jump_to_leaf(300);
	leaf(5000);
	mangled();
}

static void many(void)
{
	for (long i = 0; i < MANY_CALLS / 2; i++)
		branch(1);
}

static void dense(void)
{
	for (int i = 0; i < 50; i++)
		many();
}

static void endless(void)
{
	for (;;)
		branch(1);
}

static void burn(void)
{
	leaf(300000000);
}

static void values(void)
{
	for (long i = -3; i < 40; i++)
		negate(i * i * i);
}

static void faults(void)
{
	for (long pages = 1; pages <= 10; pages++)
		touch(pages);
}

static void *play_in_thread(void *scene)
{
	assert(pthread_setname_np(pthread_self(), "worker") == 0);
	((void (*)(void))scene)();
	return NULL;
}

static void in_thread(void (*scene)(void))
{
	pthread_t thread;

	assert(pthread_create(&thread, NULL, play_in_thread, scene) == 0);
	assert(pthread_join(thread, NULL) == 0);
}

static void thread(void)
{
	in_thread(nest);
}

static void child(void)
{
	pid_t pid = fork();

	if (!pid) {
		nest();
		negate(1);
		_exit(0);
	}
	assert(waitpid(pid, NULL, 0) == pid);
}

static void spawn_program(char *path)
{
	pid_t pid;

	assert(posix_spawn(&pid, path, NULL, NULL, (char *[]){ path, "nest", NULL }, environ) == 0);
	assert(waitpid(pid, NULL, 0) == pid);
}

static void spawn(void)
{
	spawn_program("./subject");
}

static void spawn_static(void)
{
	spawn_program("./static");
}

static void exec(void)
{
	execl("./absent", "./absent", NULL);
	execl("./subject", "./subject", "nest", NULL);
}

static void filter(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 1, &allow }) == 0);
}

static void kill_self(void)
{
	raise(SIGKILL);
}

static void killed(void)
{
	call_back(kill_self);
}

static void aborted(void)
{
	call_back(abort);
}

static void quit(void)
{
	_exit(3);
}

static void regions(void)
{
	for (int i = 0; i < 5; i++) {
		TSCPROF_SCOPE("outer");
		TSCPROF_BEGIN("inner part");
		branch(3);
		TSCPROF_END("inner part");
	}
	TSCPROF_END("never begun");
	TSCPROF_BEGIN("never ended");
}

static void paused(void)
{
	TSCPROF_PAUSE();
	nest();
	usleep(20000);
	TSCPROF_RESUME();
}

static void stop(void)
{
	TSCPROF_PAUSE();
}

static __attribute__((noinline)) void own_function(long leaves)
{
	branch(leaves);
	leaf(leaves);
	branch(1);
}

static void own(void)
{
	for (volatile long i = 0; i < 7; i++)
		own_function(i);
}

/* Like generated code, this has no unwind information. */
void call_without_tables(long argument, void (*function)(long));
#ifdef __x86_64__
__asm__(".text; call_without_tables: push %rbp; call *%rsi; pop %rbp; ret");
#else
__asm__(".text; call_without_tables: br x1");
#endif

/* These calls are counted and cannot be timed, each for a cause of its own. */
static void causes(void)
{
	for (int i = 0; i < 3; i++) {
		who_calls();
		call_without_tables(1, own_function);
	}
}

static jmp_buf landing;

static void leap(void)
{
	leaf(100);
	longjmp(landing, 1);
}

static void jump(void)
{
	if (!setjmp(landing))
		call_back(leap);
}

static ucontext_t scheduler, coroutine;

static void yield(void)
{
	leaf(100);
	assert(swapcontext(&coroutine, &scheduler) == 0);
}

static void keep_yielding(void)
{
	for (;;)
		call_back(yield);
}

static void resume(void)
{
	assert(swapcontext(&scheduler, &coroutine) == 0);
}

#define COROUTINE_STACK_BYTES (1 << 18)

static void make_coroutine(char *stack)
{
	assert(getcontext(&coroutine) == 0);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = COROUTINE_STACK_BYTES };
	makecontext(&coroutine, keep_yielding, 0);
}

/* Enough switches for the fold to know them for coroutines, to a stack above the scheduler's. */
static void switches(void)
{
	char stack[COROUTINE_STACK_BYTES];

	make_coroutine(stack);
	for (int i = 0; i < 200; i++)
		call_back(resume);
}

/* One call returns on another thread than it began on, and the last one never returns. */
static void coroutines(void)
{
	static char stack[COROUTINE_STACK_BYTES];

	make_coroutine(stack);
	for (int i = 0; i < 4; i++) {
		call_back(resume);
		branch(2);
	}
	in_thread(resume);
}

static const struct scene {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "nest", nest },
	{ "many", many },
	{ "dense", dense },
	{ "causes", causes },
	{ "switches", switches },
	{ "endless", endless },
	{ "burn", burn },
	{ "values", values },
	{ "faults", faults },
	{ "thread", thread },
	{ "child", child },
	{ "spawn", spawn },
	{ "spawn-static", spawn_static },
	{ "exec", exec },
	{ "filter", filter },
	{ "killed", killed },
	{ "aborted", aborted },
	{ "quit", quit },
	{ "regions", regions },
	{ "paused", paused },
	{ "stop", stop },
	{ "own", own },
	{ "jump", jump },
	{ "coroutines", coroutines },
	{ NULL, NULL },
};

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const struct scene *scene = scenes;

		while (strcmp(scene->name, argv[i]) != 0) {
			scene++;
			assert(scene->name);
		}
		scene->play();
	}
	return 0;
}
