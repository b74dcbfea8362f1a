/* tasks forks|threads COUNT: starts that many, one after another. Each makes a few calls. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS_PER_TASK 5

static void *make_calls(void *unused)
{
	for (int i = 0; i < CALLS_PER_TASK; i++)
		getppid();
	return unused;
}

static int run_child(void)
{
	pid_t child = fork();
	int status = 1;

	if (!child) {
		make_calls(NULL);
		_exit(0);
	}
	return child < 0 || waitpid(child, &status, 0) < 0 || status;
}

static int run_thread(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, make_calls, NULL) || pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	int (*run_task)(void) = strcmp(argv[1], "forks") == 0 ? run_child : run_thread;

	for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
		if (run_task())
			return 1;
	return 0;
}
