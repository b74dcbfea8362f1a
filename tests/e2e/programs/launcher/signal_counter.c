/* Exits at SIGRTMIN+1 with the number of SIGRTMINs so far. These queue, so none can hide. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
	sigset_t awaited;
	int number = 0;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGRTMIN);
	sigaddset(&awaited, SIGRTMIN + 1);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	puts("ready");
	fflush(stdout);

	int count = 0;

	while (!sigwait(&awaited, &number) && number == SIGRTMIN)
		count++;
	return count;
}
