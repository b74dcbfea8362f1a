/*
 * Preloaded into tscprof, this makes the thread of forker.c fork between tscprof's look for its
 * children and the request to trace it. The child is killed as soon as any thread is borrowed.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define POLL_US 1000

static pid_t child;

static void scan(pid_t tid, const char *name, const char *format, void *result)
{
	char path[100];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);

	FILE *file = fopen(path, "r");

	if (!file)
		return;
	(void)!fscanf(file, format, result);
	fclose(file);
}

static void await_state(pid_t tid, char wanted)
{
	for (char state = 0; state != wanted; usleep(POLL_US))
		scan(tid, "stat", "%*d %*s %c", &state);
}

static void make_fork(pid_t tid)
{
	/* tscprof would give the request up, and make it again. */
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	syscall(SYS_tkill, tid, SIGUSR1);
	for (; !child; usleep(POLL_US))
		scan(tid, "children", "%d", &child);
	await_state(tid, 'S');
}

long ptrace(enum __ptrace_request request, ...)
{
	static int borrowings;
	va_list arguments;

	va_start(arguments, request);

	pid_t tid = va_arg(arguments, pid_t);
	void *address = va_arg(arguments, void *);
	void *data = va_arg(arguments, void *);

	va_end(arguments);
	if (request == PTRACE_SEIZE && !child)
		make_fork(tid);
	if (request == PTRACE_GETSIGMASK && child && !borrowings++) {
		kill(child, SIGKILL);
		await_state(child, 'Z');
		fputs("the child has ended\n", stderr);
	}
	return ((typeof(ptrace) *)dlsym(RTLD_NEXT, "ptrace"))(request, tid, address, data);
}
