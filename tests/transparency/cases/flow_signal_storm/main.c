#include <assert.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>

extern atomic_long step_calls;
long step(long n);

/* The loop and the handler draw on one budget, so the total is fixed however signals land. */
static atomic_long budget = 2000000;
static volatile sig_atomic_t interrupted;

static int spend(void)
{
	long ticket = budget--;
	if (ticket > 0)
		assert(step(ticket) == ticket + 1);
	return ticket > 0;
}

static void on_alarm(int number)
{
	interrupted = number;
	if (!spend())
		signal(SIGALRM, SIG_IGN);
}

int main(void)
{
	signal(SIGALRM, on_alarm);
	assert(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, NULL) == 0);
	while (spend())
		continue;
	while (!interrupted)
		continue;
	signal(SIGALRM, SIG_IGN);
	printf("calls step %ld\nok\n", (long)step_calls);
}
