/* A timer interrupts calls wherever it likes, and the handler must be able to unwind to main. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unwind.h>

#define SAMPLES 3000

long step(long value);
int main(void);

static volatile sig_atomic_t samples, reached;

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *frame, void *unused)
{
	(void)unused;
	if (_Unwind_GetRegionStart(frame) != (_Unwind_Ptr)main)
		return _URC_NO_REASON;
	reached++;
	return _URC_END_OF_STACK;
}

static void arm_timer(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 100 }, NULL);
}

static void on_alarm(int number)
{
	(void)number;
	_Unwind_Backtrace(look_for_main, NULL);
	if (++samples < SAMPLES)
		arm_timer();
}

int main(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	arm_timer();
	while (samples < SAMPLES)
		step(0);
	printf("%d of %d\n", reached, samples);
	return 0;
}
