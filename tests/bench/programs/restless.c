/* The kinds of work that inherited perf events make dearer: forks, threads and context switches. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FORKS 2000
#define THREADS 10000
#define ROUND_TRIPS 40000

static void *do_nothing(void *nothing)
{
	return nothing;
}

static int fork_children(void)
{
	for (int i = 0; i < FORKS; i++) {
		if (!fork())
			_exit(0);
		wait(NULL);
	}
	return 0;
}

static int start_threads(void)
{
	for (int i = 0; i < THREADS; i++) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, do_nothing, NULL) || pthread_join(thread, NULL))
			return 1;
	}
	return 0;
}

static int take_turns(void)
{
	int there[2];
	int back[2];
	char byte = 0;

	if (pipe(there) || pipe(back))
		return 1;

	pid_t child = fork();

	for (int i = 0; i < ROUND_TRIPS; i++)
		if (write(child ? there[1] : back[1], &byte, 1) != 1 ||
		    read(child ? back[0] : there[0], &byte, 1) != 1)
			return 1;
	wait(NULL);
	return 0;
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";

	if (!strcmp(kind, "forks"))
		return fork_children();
	return strcmp(kind, "threads") ? take_turns() : start_threads();
}
