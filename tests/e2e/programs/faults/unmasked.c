/* Forbids itself to block signals. Fails if its timer's handler ever runs on another stack. */
#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <unistd.h>

#define SIGNALS 500
#define NEARBY_BYTES (1 << 20)

static uintptr_t stack_top;
static volatile sig_atomic_t handled, has_strayed;

static void handle(int signal)
{
	if (stack_top - (uintptr_t)&signal > NEARBY_BYTES)
		has_strayed = 1;
	handled = handled + 1;
}

int main(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	stack_top = (uintptr_t)__builtin_frame_address(0);
	signal(SIGALRM, handle);
	if (seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(rt_sigprocmask), 0) ||
	    seccomp_load(filter))
		return 2;
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	while (handled < SIGNALS)
		getppid();
	return has_strayed;
}
