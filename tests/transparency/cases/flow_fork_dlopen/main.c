#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILDREN 300
#define CHILD_CALLS 100

long step(long n);

static atomic_bool done;

static void *load(void *unused)
{
	while (!done) {
		void *plugin = dlopen("./plugin.so", RTLD_LAZY);

		assert(plugin && dlsym(plugin, "apply") && dlclose(plugin) == 0);
	}
	return unused;
}

int main(void)
{
	pthread_t threads[2];
	int status;

	for (int i = 0; i < 2; i++)
		assert(pthread_create(&threads[i], NULL, load, NULL) == 0);
	for (int i = 0; i < CHILDREN; i++) {
		pid_t child = fork();

		if (!child) {
			for (long n = 0; n < CHILD_CALLS; n++)
				step(n);
			_exit(0);
		}
		assert(waitpid(child, &status, 0) == child && status == 0);
	}
	done = 1;
	for (int i = 0; i < 2; i++)
		assert(pthread_join(threads[i], NULL) == 0);
	printf("calls step %d\nok\n", CHILDREN * CHILD_CALLS);
}
