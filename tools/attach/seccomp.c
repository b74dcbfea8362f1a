#include "attach/seccomp.h"
#include "attach/standstill.h"
#include "shared/format/kernel.h"
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define CALL(name)                \
	{                         \
#name, SYS_##name \
	}

/* Those of the boot code, of dlopen and pthread_create, and of the library in such a process. */
static const struct {
	const char *name;
	uint32_t number;
} calls[] = {
	CALL(brk),
	CALL(clock_gettime),
	CALL(clone),
	CALL(clone3),
	CALL(close),
	CALL(exit),
	CALL(faccessat),
	CALL(fallocate),
	CALL(flock),
	CALL(fstat),
	CALL(ftruncate),
	CALL(futex),
	CALL(getcwd),
	CALL(geteuid),
	CALL(getpid),
	CALL(getppid),
	CALL(getrandom),
	CALL(getrusage),
	CALL(gettid),
	CALL(gettimeofday),
	CALL(kill),
	CALL(madvise),
	CALL(mmap),
	CALL(mprotect),
	CALL(mremap),
	CALL(munmap),
	CALL(newfstatat),
	CALL(openat),
	CALL(ppoll),
	CALL(prctl),
	CALL(pread64),
	CALL(prlimit64),
	CALL(read),
	CALL(readlinkat),
	CALL(recvmsg),
	CALL(restart_syscall),
	CALL(rseq),
	CALL(rt_sigaction),
	CALL(rt_sigprocmask),
	CALL(sched_getaffinity),
	CALL(sched_yield),
	CALL(sendto),
	CALL(set_robust_list),
	CALL(socketpair),
	CALL(tgkill),
	CALL(truncate),
};

/* ---- Reading a filter ---- */

/* What is known of the accumulator on all the ways to an instruction. */
struct knowledge {
	bool is_reached;
	bool is_known;
	uint32_t value;
};

static void reach(struct knowledge *at, struct knowledge from)
{
	from.is_known &= !at->is_reached || (at->is_known && at->value == from.value);
	*at = from;
}

static struct knowledge after(struct sock_filter step, struct knowledge now, uint32_t number)
{
	if (step.code == (BPF_LD | BPF_W | BPF_ABS) && step.k == offsetof(struct seccomp_data, nr))
		return (struct knowledge){ true, true, number };
	if (step.code == (BPF_LD | BPF_W | BPF_ABS) &&
	    step.k == offsetof(struct seccomp_data, arch))
		return (struct knowledge){ true, true, AUDIT_ARCH_X86_64 };
	if (step.code == (BPF_ALU | BPF_AND | BPF_K))
		return (struct knowledge){ true, now.is_known, now.value & step.k };
	return (struct knowledge){ true, false, 0 };
}

static bool holds(struct sock_filter jump, uint32_t value)
{
	switch (BPF_OP(jump.code)) {
	case BPF_JEQ:
		return value == jump.k;
	case BPF_JGT:
		return value > jump.k;
	case BPF_JGE:
		return value >= jump.k;
	default:
		return value & jump.k;
	}
}

static bool is_harmless(struct sock_filter result)
{
	uint32_t action = result.k & SECCOMP_RET_ACTION_FULL;

	return BPF_RVAL(result.code) == BPF_K &&
	       (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
		action == SECCOMP_RET_ERRNO);
}

/* The kernel accepts only filters whose jumps lead forwards, and stay inside. */
bool seccomp_may_punish(const struct sock_filter *program, size_t count, uint32_t number)
{
	AUTO_FREE struct knowledge *known = memory_zeroed(count + 1, sizeof(*known));

	known[0].is_reached = true;
	for (size_t i = 0; i < count; i++) {
		struct sock_filter step = program[i];
		struct knowledge now = known[i];
		bool is_decided = now.is_known && BPF_SRC(step.code) == BPF_K;

		if (!now.is_reached)
			continue;
		if (BPF_CLASS(step.code) == BPF_RET) {
			if (!is_harmless(step))
				return true;
		} else if (BPF_CLASS(step.code) != BPF_JMP) {
			reach(&known[i + 1], after(step, now, number));
		} else if (BPF_OP(step.code) == BPF_JA) {
			reach(&known[i + 1 + step.k], now);
		} else {
			if (!is_decided || holds(step, now.value))
				reach(&known[i + 1 + step.jt], now);
			if (!is_decided || !holds(step, now.value))
				reach(&known[i + 1 + step.jf], now);
		}
	}
	return false;
}

static struct error *refuse_call(size_t index)
{
	return error_create(
		"its seccomp filter might kill it for calling %s; allow that call, or start the program with tscprof",
		calls[index].name);
}

/* Returns false if the kernel does not show them. */
static bool read_filters(const struct held_thread *thread, struct error **verdict)
{
	struct sock_filter program[BPF_MAXINSNS];
	long filters = 0;

	for (long count; !*verdict && (count = ptrace(PTRACE_SECCOMP_GET_FILTER, thread->tid,
						      filters, program)) > 0;
	     filters++)
		for (size_t i = 0; i < COUNT_OF(calls) && !*verdict; i++)
			if (seccomp_may_punish(program, count, calls[i].number))
				*verdict = refuse_call(i);
	return filters;
}

/* ---- A filter that binds tscprof too ---- */

static long filter_count_of(pid_t pid)
{
	struct target process;

	error_destroy(target_open(&process, pid));

	AUTO_FREE char *status = target_file(&process, NULL, "status");

	target_close(&process);
	return status_number(status, "Seccomp_filters");
}

/* Filters are only ever added. In a container, the first process stands for all that enter it. */
static bool is_inherited_by_both(pid_t pid, long count)
{
	AUTO_ARRAY pid_array ours = { 0 };

	if (!count || filter_count_of(getpid()) != count)
		return false;
	for (pid_t own = getpid(); own; own = (pid_t)pid_stat(own, STAT_PARENT))
		ARRAY_ADD(&ours, own);
	while (pid && !pids_hold(&ours, pid))
		pid = (pid_t)pid_stat(pid, STAT_PARENT);
	return filter_count_of(pid ?: 1) == count;
}

/* A child of ours makes each call, with arguments that make it fail. */
static bool survives_trial(void)
{
	pid_t child = fork();
	int status = 0;

	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		for (size_t i = 0; i < COUNT_OF(calls); i++)
			if (calls[i].number != SYS_exit)
				syscall(calls[i].number, -2L, -1L, -1L, -1L, -1L, -1L);
		_exit(EXIT_SUCCESS);
	}
	return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
}

struct error *seccomp_check(const struct image *image, pid_t tid, const char *status)
{
	long mode = status_number(status, "Seccomp");

	if (mode == SECCOMP_MODE_DISABLED)
		return NULL;
	if (mode == SECCOMP_MODE_STRICT)
		return error_create(
			"it is in seccomp's strict mode, which would kill it; start the program with tscprof");
	if (prctl(PR_GET_SECCOMP) == SECCOMP_MODE_DISABLED) {
		CLEANUP(standstill_end) struct standstill standstill = { 0 };
		struct held_thread *thread;
		struct error *error = standstill_begin_for(&standstill, image, tid, &thread);

		if (!thread || read_filters(thread, &error))
			return error;
	} else if (is_inherited_by_both(image->target->pid,
					status_number(status, "Seccomp_filters"))) {
		static int verdict;

		if ((verdict = verdict ?: survives_trial() ? 1 : -1) > 0)
			return NULL;
	}
	return error_create(
		"it has a seccomp filter that might kill it; run tscprof as root outside any sandbox, which can read the filter");
}
