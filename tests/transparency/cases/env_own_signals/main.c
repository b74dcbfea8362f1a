#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

extern long step_calls;
long step(long n);

static volatile sig_atomic_t received[NSIG];

static void on_signal(int number)
{
	received[number]++;
}

int main(void)
{
	int owned[NSIG] = { 0 };
	struct sigaction action = { .sa_handler = on_signal }, old;
	struct itimerval timer;
	stack_t alternate;

	assert(sigaltstack(NULL, &alternate) == 0 && alternate.ss_flags == SS_DISABLE);
	assert(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_value));
	for (int number = 1; number < NSIG; number++) {
		owned[number] = sigaction(number, &action, &old) == 0;
		assert(!owned[number] || old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
	}
	sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);

	for (long i = 0; i < 50000; i++)
		assert(step(i) == i + 1);
	for (int number = 1; number < NSIG; number++)
		if (owned[number])
			assert(raise(number) == 0 && received[number] == 1);
	printf("calls step %ld\nok\n", step_calls);
}
