/* Burns time in a differently named function for each way in which a program can spread out. */
#include "burn.h"
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BURNER(name)                           \
	APART static void *name(void *nothing) \
	{                                      \
		FOR_MS(BURN_MS)                \
		SPIN();                        \
		return nothing;                \
	}

BURNER(in_main)
BURNER(in_thread)
BURNER(in_child)
BURNER(after_exec)

static int spread(char *program)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	if (!fork()) {
		in_child(NULL);
		execl(program, program, "exec", NULL);
	}
	wait(NULL);
	return in_main(NULL) != NULL;
}

/* The second library takes the first one's addresses. */
static int load_in_turn(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);

		((void (*)(void))dlsym(library, "exported"))();
		dlclose(library);
	}
	return 0;
}

static int copy(void)
{
	static char from[1 << 20], to[1 << 20];
	void *(*volatile mover)(void *, const void *, size_t) = memcpy;

	FOR_MS(BURN_MS)
	mover(to, from, sizeof(to));
	return 0;
}

/* The daemon's threads keep taking room in the trace until the file `stop` appears. */
static void *call_one_time(void *nothing)
{
	getppid();
	return nothing;
}

static int leave_daemon(void)
{
	long calls = 0;

	if (fork())
		return in_main(NULL) != NULL;
	for (time_t end = time(NULL) + 60; access("stop", F_OK) && time(NULL) < end; calls++) {
		pthread_t thread;

		pthread_create(&thread, NULL, call_one_time, NULL);
		pthread_join(thread, NULL);
	}
	printf("%ld\n", calls);
	return 0;
}

static int outrun_launcher(void)
{
	kill(getppid(), SIGSTOP);
	for (int i = 0; i < 10; i++)
		in_main(NULL);
	return kill(getppid(), SIGCONT);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "spread"))
		return spread(argv[0]);
	if (!strcmp(mode, "exec"))
		return after_exec(NULL) != NULL;
	if (!strcmp(mode, "load"))
		return load_in_turn(argv + 2);
	if (!strcmp(mode, "copy"))
		return copy();
	if (!strcmp(mode, "daemon"))
		return leave_daemon();
	if (!strcmp(mode, "outrun"))
		return outrun_launcher();
	in_main(NULL);
	return strcmp(mode, "kill") ? 0 : raise(SIGKILL);
}
