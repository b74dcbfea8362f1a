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

static void on_alarm(int number)
{
	(void)number;
	_Unwind_Backtrace(look_for_main, NULL);
	samples++;
}

/* To get past this frame, an unwinder needs the right stack pointer too. */
static __attribute__((noinline)) void call_until_sample(int number)
{
	while (samples == number)
		step(0);
}

int main(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	for (int i = 0; i < SAMPLES; i++) {
		setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 50 + i % 100 },
			  NULL);
		call_until_sample(i);
	}
	printf("%d of %d\n", reached, samples);
	return 0;
}
