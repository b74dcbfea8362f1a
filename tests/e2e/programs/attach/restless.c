/*
 * One of its many threads executes the program anew as soon as a tracer holds two others, and so
 * while that is still on its way to the rest. The new program says "ok" when its input ends.
 */
#include "../annotate/burn.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define THREADS 400

static _Atomic int statuses[THREADS];
static char *program;

APART void *own_rest(void *status)
{
	*(_Atomic int *)status = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
	for (;;)
		pause();
}

static bool is_traced(int status)
{
	char text[512] = "";

	return status > 0 && pread(status, text, sizeof(text) - 1, 0) > 0 &&
	       !strstr(text, "TracerPid:\t0");
}

static void *watch(void *unused)
{
	while (!is_traced(statuses[0]) || !is_traced(statuses[1]))
		continue;
	execl(program, program, "again", NULL);
	return unused;
}

int main(int argc, char **argv)
{
	program = argv[0];
	for (int i = 0; argc == 1 && i < THREADS; i++)
		pthread_create(&(pthread_t){ 0 }, NULL, own_rest, (void *)&statuses[i]);
	if (argc == 1)
		pthread_create(&(pthread_t){ 0 }, NULL, watch, NULL);
	puts(argc == 1 ? "ready" : "executed");
	fflush(stdout);
	while (getchar() != EOF)
		continue;
	puts("ok");
}
