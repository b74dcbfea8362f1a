/* Usage: regions SCENARIO */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tscprof.h>
#include <unistd.h>

#define ROUNDS 20000
#define THREADS 4

static void nested(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		TSCPROF_BEGIN("outer");
		getppid();
		TSCPROF_BEGIN("inner");
		TSCPROF_END("inner");
		TSCPROF_END("outer");
	}
}

static void *run_nested(void *unused)
{
	nested();
	return unused;
}

static void run_in_threads(void *(*run)(void *))
{
	pthread_t workers[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&workers[i], NULL, run, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(workers[i], NULL);
}

static void threads(void)
{
	run_in_threads(run_nested);
}

static void forked(void)
{
	TSCPROF_BEGIN("across");

	pid_t child = fork();

	nested();
	TSCPROF_END("across");
	if (child)
		waitpid(child, NULL, 0);
}

static void overlapping(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		TSCPROF_BEGIN("first");
		TSCPROF_BEGIN("second");
		TSCPROF_END("first");
		TSCPROF_END("second");
	}
}

static void unmatched(void)
{
	TSCPROF_BEGIN("sound");
	for (int i = 0; i < 3; i++)
		TSCPROF_END("stray");
	TSCPROF_BEGIN("endless");
	TSCPROF_END("sound");
}

static void descend(int depth)
{
	TSCPROF_SCOPE("level");
	if (depth > 1)
		descend(depth - 1);
}

static void deep(void)
{
	for (int i = 0; i < 10; i++)
		descend(200);
}

static void paused(void)
{
	TSCPROF_BEGIN("before");
	TSCPROF_PAUSE();
	nested();
	TSCPROF_BEGIN("during");
	TSCPROF_END("before");
	TSCPROF_RESUME();
	TSCPROF_END("during");
	nested();
}

static volatile sig_atomic_t signals;

static void on_alarm(int number)
{
	TSCPROF_SCOPE("handler");
	signals += number == SIGALRM;
}

static void interrupted(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	nested();
	signal(SIGALRM, SIG_IGN);
	printf("%d\n", signals);
}

static void plugin(void)
{
	for (int i = 0; i < 3; i++) {
		void *library = dlopen("./libplugin.so", RTLD_NOW);

		if (!library)
			abort();
		((void (*)(void))dlsym(library, "plugin_work"))();
		dlclose(library);
	}
}

#define KINDS 10
#define MANY_NAMES 5000

/* The buffer holds another name by the time that each scope ends. */
static void *run_dynamic(void *unused)
{
	char name[sizeof("kind 9")];

	for (int i = 0; i < ROUNDS; i++) {
		snprintf(name, sizeof(name), "kind %d", i % KINDS);
		TSCPROF_SCOPE_DYNAMIC(name);
		strcpy(name, "mixed");
		TSCPROF_BEGIN_DYNAMIC(name);
		TSCPROF_END("mixed");
		TSCPROF_BEGIN("mixed");
		TSCPROF_END_DYNAMIC(name);
		TSCPROF_BEGIN_DYNAMIC(name);
		TSCPROF_END_DYNAMIC(name);
		TSCPROF_SCOPE_DYNAMIC(NULL);
	}
	return unused;
}

static void dynamic(void)
{
	run_in_threads(run_dynamic);
}

static void many_names(void)
{
	char name[sizeof("request 99999")];

	for (int i = 0; i < 2 * MANY_NAMES; i++) {
		snprintf(name, sizeof(name), "request %d", i % MANY_NAMES);
		TSCPROF_BEGIN_DYNAMIC(name);
		TSCPROF_END_DYNAMIC(name);
	}
}

#define SCENARIO(name)                   \
	if (strcmp(argv[1], #name) == 0) \
	return name(), 0

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	SCENARIO(nested);
	SCENARIO(threads);
	SCENARIO(forked);
	SCENARIO(overlapping);
	SCENARIO(unmatched);
	SCENARIO(deep);
	SCENARIO(paused);
	SCENARIO(interrupted);
	SCENARIO(plugin);
	SCENARIO(dynamic);
	SCENARIO(many_names);
	return 2;
}
