#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LINES 10

static sigjmp_buf escape;

static void on_signal(int number)
{
	siglongjmp(escape, number);
}

static void *wait_for_ever(void *argument)
{
	while (pause())
		continue;
	return argument;
}

int main(void)
{
	pthread_t thread;
	void *result;

	signal(SIGUSR1, on_signal);
	if (!sigsetjmp(escape, 1))
		assert(raise(SIGUSR1));
	pthread_create(&thread, NULL, wait_for_ever, NULL);
	pthread_cancel(thread);
	pthread_join(thread, &result);
	assert(result == PTHREAD_CANCELED);
	assert(system("exit 3") == 3 << 8);
	assert(dlsym(dlopen("libm.so.6", RTLD_NOW), "cos"));
	/* Only libc itself calls write(). */
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = 2; i < LINES; i++)
		printf("line %d\n", i);
	printf("calls write %d\n", LINES);
	puts("ok");
}
