/*
 * Its second thread forks at SIGUSR1, and leaves the child asleep. The main thread waits for the
 * end of its input with epoll_wait, and says "ok" unless that was interrupted.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

static void wake(int number)
{
	(void)number;
}

static void *fork_when_woken(void *unused)
{
	pause();
	if (!fork())
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		pause();
	return unused;
}

int main(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int events = epoll_create1(0);

	signal(SIGUSR1, wake);
	epoll_ctl(events, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	pthread_create(&(pthread_t){ 0 }, NULL, fork_when_woken, NULL);
	puts("ready");
	fflush(stdout);
	puts(epoll_wait(events, &event, 1, -1) == 1 ? "ok" : "interrupted");
}
