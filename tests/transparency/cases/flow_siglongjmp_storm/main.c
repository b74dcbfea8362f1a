#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#define JUMPS 5000
#define LATER_CALLS 50000

long step(long n);
int apply(int (*callback)(int), int n);

static sigjmp_buf back;
static volatile sig_atomic_t jumps;

static void jump(int signal)
{
	if (jumps++ < JUMPS)
		siglongjmp(back, signal);
}

static int same(int n)
{
	return n;
}

int main(void)
{
	sigset_t mask;

	signal(SIGALRM, jump);
	if (!sigsetjmp(back, 1))
		setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	for (long i = 0; jumps <= JUMPS; i++)
		assert(step(i) == i + 1);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	assert(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGUSR1));
	for (int i = 0; i < LATER_CALLS; i++)
		apply(same, i);
	printf("calls apply %d\nok\n", LATER_CALLS);
}
