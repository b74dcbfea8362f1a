/* Starts threads until the sampler must have rested, and then works in a child and in a thread. */
#include "../annotate/burn.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 3000
/* Longer than the longest rest. */
#define WORK_MS 700

static void *do_nothing(void *nothing)
{
	return nothing;
}

APART static void *after_storm(void *nothing)
{
	FOR_MS(WORK_MS)
	SPIN();
	return nothing;
}

static void run_thread(void *(*function)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, function, NULL);
	pthread_join(thread, NULL);
}

int main(void)
{
	for (int i = 0; i < THREADS; i++)
		run_thread(do_nothing);
	if (fork())
		wait(NULL);
	else
		run_thread(after_storm);
	return 0;
}
