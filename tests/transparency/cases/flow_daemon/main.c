#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

extern long step_calls;
long step(long n);

static void work(void)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
}

static void daemonise(int report)
{
	/* both processes leave the runner's process group, so each bounds its own life */
	alarm(10);
	assert(setsid() > 0);
	work();
	if (fork() != 0)
		_exit(0);
	alarm(10);
	int null = open("/dev/null", O_RDWR);
	for (int fd = 0; fd < 3; fd++)
		dup2(null, fd);
	assert(chdir("/") == 0);
	work();
	assert(write(report, &step_calls, sizeof step_calls) == sizeof step_calls);
	_exit(0);
}

int main(void)
{
	int ends[2], status;
	long total;
	work();
	assert(pipe(ends) == 0);
	if (fork() == 0)
		daemonise(ends[1]);
	close(ends[1]);
	assert(wait(&status) > 0 && status == 0);
	assert(read(ends[0], &total, sizeof total) == sizeof total);
	assert(read(ends[0], &status, 1) == 0); /* end of file: the daemon has gone */
	printf("calls step %ld\nok\n", total);
}
