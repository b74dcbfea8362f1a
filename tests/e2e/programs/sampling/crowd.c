/* Usage: crowd SCENARIO COUNT. Makes dense calls in one of several ways. */
#include "dense.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tscprof.h>
#include <ucontext.h>
#include <unistd.h>

#define THREADS 4
#define COROUTINES 20
#define TURNS 20
#define STACK_BYTES 65536
#define NAP_MICROSECONDS 30000

static long count;
static volatile long handled;

static void loop(void)
{
	for (long i = 0; i < count; i++)
		tiny(i);
}

static void *loop_in_thread(void *unused)
{
	loop();
	return unused;
}

/* The second wave takes over the logs of the first. */
static void threads(void)
{
	pthread_t wave[THREADS];

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < THREADS; i++)
			pthread_create(&wave[i], NULL, loop_in_thread, NULL);
		for (int i = 0; i < THREADS; i++)
			pthread_join(wave[i], NULL);
	}
}

static void handle(int signal)
{
	tiny(signal); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only adds. */
	handled = handled + 1;
}

static void signals(void)
{
	struct itimerval often = { { 0, 50 }, { 0, 50 } };

	signal(SIGALRM, handle);
	setitimer(ITIMER_REAL, &often, NULL);
	loop();
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", count + handled);
}

static void forks(void)
{
	loop();

	pid_t child = fork();

	loop();
	if (child)
		waitpid(child, NULL, 0);
}

/* Keeps the number of finished calls in ./progress, until it is killed. */
static void endless(void)
{
	int file = open("progress", O_RDWR | O_CREAT, 0600);

	if (ftruncate(file, sizeof(long)))
		abort();

	volatile long *progress = mmap(NULL, sizeof(long), PROT_WRITE, MAP_SHARED, file, 0);

	for (;;)
		*progress = tiny(*progress);
}

static void paused(void)
{
	loop();
	TSCPROF_PAUSE();
	loop();
	TSCPROF_RESUME();
	loop();
}

static void shapes(void)
{
	for (long i = 0; i < count; i++) {
		calls_tiny_twice(i);
		jumps_to_tiny(i);
		recurse(3);
	}
}

static void rare_wait(void)
{
	for (long i = 0; i < count; i++) {
		tiny(i);
		sleep_for(i == count / 2 ? NAP_MICROSECONDS : 0);
		sleep_in_helper(i == count / 2 ? NAP_MICROSECONDS : 0);
	}
}

static void calm_down(void)
{
	for (long i = 0; i < count; i++)
		spin(0);
	for (long i = 0; i < 3000; i++) {
		usleep(200);
		spin(5000);
	}
}

static void tree_of_calls(void)
{
	fibonacci(count);
}

static ucontext_t scheduler, coroutines[COROUTINES];

static void take_turns(int number)
{
	for (int turn = 0; turn < TURNS; turn++) {
		for (long i = 0; i < count; i++)
			spin(10);
		swapcontext(&coroutines[number], &scheduler);
	}
}

static void run_coroutines(void)
{
	static char stacks[COROUTINES][STACK_BYTES];

	for (int i = 0; i < COROUTINES; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = STACK_BYTES };
		makecontext(&coroutines[i], (void (*)(void))take_turns, 1, i);
	}
	for (int i = 0; i < TURNS * COROUTINES; i++)
		swapcontext(&scheduler, &coroutines[i % COROUTINES]);
}

/* The plugin's calls are still in the ring when it has gone. */
static void close_plugin(void)
{
	void *plugin = dlopen("./libplugin.so", RTLD_NOW | RTLD_DEEPBIND);
	long (*function)(long) = (long (*)(long))dlsym(plugin, "sleep_for");

	loop();
	for (int i = 0; i < 300; i++)
		function(0);
	dlclose(plugin);
	count = 100000;
	loop();
}

int main(int argument_count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "loop", loop },
		{ "threads", threads },
		{ "signals", signals },
		{ "forks", forks },
		{ "endless", endless },
		{ "paused", paused },
		{ "shapes", shapes },
		{ "rare-wait", rare_wait },
		{ "calm-down", calm_down },
		{ "fibonacci", tree_of_calls },
		{ "coroutines", run_coroutines },
		{ "close-plugin", close_plugin },
	};

	for (size_t i = 0; argument_count == 3 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (strcmp(arguments[1], scenarios[i].name) == 0) {
			count = strtol(arguments[2], NULL, 10);
			scenarios[i].run();
			return 0;
		}
	}
	return 2;
}
