/*
 * short_tasks MODE: threads and children of every length, so that some end on each side of each
 * page of a ring. Or, with `idle`, `killed` or `waiting`, a mostly idle program that ends that way.
 */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_TASK 600
#define REQUESTS 100
#define CALLS_PER_REQUEST 200
#define IDLE_US 3000

static void *make_calls(void *count)
{
	for (uintptr_t i = 0; i < (uintptr_t)count; i++)
		getppid();
	return NULL;
}

static void run_task(const char *mode, uintptr_t calls)
{
	pthread_t thread;

	if (strcmp(mode, "threads") == 0) {
		pthread_create(&thread, NULL, make_calls, (void *)calls);
		pthread_join(thread, NULL);
	} else if (fork() == 0) {
		make_calls((void *)calls);
		if (calls % 2)
			raise(SIGKILL);
		_exit(0);
	} else {
		wait(NULL);
	}
}

int main(int argc, char **argv)
{
	const char *mode = argv[argc - 1];

	if (strcmp(mode, "threads") == 0 || strcmp(mode, "children") == 0) {
		for (uintptr_t calls = 1; calls <= LONGEST_TASK; calls++)
			run_task(mode, calls);
		return 0;
	}
	for (int i = 0; i < REQUESTS; i++) {
		usleep(IDLE_US);
		make_calls((void *)CALLS_PER_REQUEST);
	}
	if (strcmp(mode, "killed") == 0)
		raise(SIGKILL);
	if (strcmp(mode, "waiting") == 0) {
		fclose(fopen("ready", "w"));
		getchar();
	}
	return 0;
}
