/* Each argument is a step. A step NAME=TEXT gives the process a title, in one way or another. */
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_STEPS 16

static void *name_thread(void *name)
{
	prctl(PR_SET_NAME, name);
	return NULL;
}

/* All calls come from one site, so only a process's first brings the profiler any slow work. */
static __attribute__((noinline)) void call(void)
{
	getppid();
	__asm__ volatile("");
}

static void take_step(char *step, char *first_argument)
{
	char *text = strchr(step, '=') ? strchr(step, '=') + 1 : "";
	pthread_t thread;

	if (!strncmp(step, "title=", strlen("title=")))
		memcpy(first_argument, text, strlen(text) + 1);
	else if (!strncmp(step, "name=", strlen("name=")))
		prctl(PR_SET_NAME, text);
	else if (!strncmp(step, "thread=", strlen("thread=")))
		pthread_create(&thread, NULL, name_thread, text), pthread_join(thread, NULL);
	else if (!strcmp(step, "dirname"))
		dirname(first_argument);
	else if (!strcmp(step, "call"))
		call();
	else if (!strcmp(step, "fork") && fork())
		exit(wait(NULL) < 0);
	else if (!strcmp(step, "kill"))
		raise(SIGKILL);
	else if (!strncmp(step, "meet=", strlen("meet=")))
		exit(read(open(text, O_RDONLY), &(char){ 0 }, 1) < 0);
}

int main(int argc, char **argv)
{
	static char *steps[MAX_STEPS];

	for (int i = 1; i < argc && i < MAX_STEPS; i++)
		steps[i - 1] = strdup(argv[i]);
	for (char **step = steps; *step; step++)
		take_step(*step, argv[0]);
	return 0;
}
