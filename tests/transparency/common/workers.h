/* Makes calls in new threads and processes, each of which a profiler must find room for. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	WORKERS = 4,
	CALLS_PER_WORKER = 20000
};

extern __thread long step_calls;
long step(long n);

static inline void *work(void *unused)
{
	step_calls = 0;
	for (long i = 0; i < CALLS_PER_WORKER; i++)
		assert(step(i) == i + 1);
	dprintf(STDOUT_FILENO, "calls step %ld\n", step_calls);
	return unused;
}

static inline void work_in_threads(void)
{
	pthread_t threads[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		assert(pthread_create(&threads[i], NULL, work, NULL) == 0);
	for (int i = 0; i < WORKERS; i++)
		assert(pthread_join(threads[i], NULL) == 0);
}

/* The parent works too, while its children do. */
static inline void work_in_children(pid_t (*split)(void))
{
	for (int i = 0; i < WORKERS; i++) {
		if (split() == 0) {
			work(NULL);
			_exit(0);
		}
	}
	work(NULL);
	for (int i = 0, status; i < WORKERS; i++)
		assert(wait(&status) > 0 && status == 0);
}
