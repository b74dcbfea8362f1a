#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#else
#define __libc_single_threaded 1
#endif

extern long step_calls;
long step(long n);

static void check_alone(void)
{
	int threads = 0;
	DIR *tasks = opendir("/proc/self/task");
	assert(tasks);
	for (struct dirent *entry; (entry = readdir(tasks));)
		threads += entry->d_name[0] != '.';
	closedir(tasks);
	assert(threads == 1 && __libc_single_threaded);
	assert(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
}

int main(void)
{
	check_alone();
	for (long i = 0; i < 50000; i++)
		assert(step(i) == i + 1);
	check_alone();
	printf("calls step %ld\nok\n", step_calls);
}
