/* Gives up system calls or the counter, in whatever ways its arguments say, and goes on calling. */
#include "steps.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUSY_THREADS 4
#define BUSY_TICKS 500000
#define ALLOW(name)                                            \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void step_bare_filter(const char *route)
{
	struct sock_filter program[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		ALLOW(write),
		ALLOW(exit_group),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = { sizeof(program) / sizeof(*program), program };

	if (strcmp(route, "prctl") == 0)
		assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
	else if (strcmp(route, "raw-prctl") == 0)
		assert(syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
	else
		assert(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
}

/* Takes a list of system calls, separated by commas, and binds all threads. */
static void step_forbid(const char *list)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	char *names = strdup(list);

	assert(filter && names && seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0);
	for (char *name = strtok(names, ","); name; name = strtok(NULL, ","))
		assert(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS,
					seccomp_syscall_resolve_name(name), 0) == 0);
	assert(seccomp_load(filter) == 0);
	free(names);
}

/* The profiler maps the trace shared, and the program maps nothing so. */
static void step_forbid_by_argument(const char *unused)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	(void)unused;
	assert(seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(mmap), 1,
				SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED, MAP_SHARED)) == 0);
	assert(seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(madvise), 1,
				SCMP_A2(SCMP_CMP_GT, MADV_DONTNEED)) == 0);
	assert(seccomp_load(filter) == 0);
}

/* As man does for its helpers. */
static void step_read_only(const char *unused)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	(void)unused;
	assert(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(openat), 1,
				SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE, O_RDWR)) == 0);
	assert(seccomp_load(filter) == 0);
}

/* As systemd's SystemCallFilter= does. Takes a list of system calls, separated by commas. */
static void step_allow_only(const char *list)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
	char *names = strdup(list);

	assert(filter && names);
	/* Some of the names are for other CPUs. */
	for (char *name = strtok(names, ","); name; name = strtok(NULL, ","))
		seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), 0);
	assert(seccomp_load(filter) == 0);
	free(names);
}

/* Each request is one that the kernel refuses. */
static void step_refused(const char *unused)
{
	struct sock_filter kill_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
	struct sock_filter no_verdict = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0);
	const unsigned unknown_flag = 1U << 30;

	(void)unused;
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 1, &no_verdict }) ==
		       -1 &&
	       errno == EINVAL);
	assert(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, unknown_flag,
		       &(struct sock_fprog){ 1, &kill_all }) == -1 &&
	       errno == EINVAL);
	/* A thread that has a filter cannot enter strict mode. */
	step_forbid("acct");
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == -1 && errno == EINVAL);
	assert(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL) == -1 && errno == EINVAL);
}

static void *keep_busy(void *unused)
{
	for (long i = 0; i < BUSY_TICKS; i++)
		tick(NULL);
	return unused;
}

static void step_forbid_while_busy(const char *list)
{
	pthread_t threads[BUSY_THREADS];

	for (int i = 0; i < BUSY_THREADS; i++)
		assert(pthread_create(&threads[i], NULL, keep_busy, NULL) == 0);
	step_forbid(list);
	for (int i = 0; i < BUSY_THREADS; i++)
		assert(pthread_join(threads[i], NULL) == 0);
}

static void enter_strict_mode(void)
{
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
}

static void forbid_counter(void)
{
	assert(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
}

/* Inside a timed call, whose exit must not read the counter either. */
static void step_no_counter(const char *how)
{
	during(strcmp(how, "strict") == 0 ? enter_strict_mode : forbid_counter);
}

static void step_bad_pointers(const char *unused)
{
	long page_bytes = sysconf(_SC_PAGESIZE);
	char *page = mmap(NULL, 2 * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	char *hole = page + page_bytes;
	struct sock_fprog filter = { 2, (struct sock_filter *)hole - 1 };

	(void)unused;
	assert(page != MAP_FAILED && mprotect(hole, page_bytes, PROT_NONE) == 0);
	memset(page, 'x', page_bytes);
	assert(prctl(PR_SET_NAME, hole) == -1 && errno == EFAULT);
	assert(prctl(PR_SET_NAME, hole - 3) == -1 && errno == EFAULT);
	assert(prctl(PR_SET_NAME, hole - 15) == 0);
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, hole) == -1 && errno == EFAULT);
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == -1 && errno == EFAULT);
	assert(execl(hole, "hole", NULL) == -1 && errno == EFAULT);
}

static void step_fork(const char *count)
{
	pid_t child = fork();
	int status;

	if (!child) {
		step_ticks(count);
		exit(0);
	}
	assert(waitpid(child, &status, 0) == child && status == 0);
}

static void step_exec(const char *path)
{
	execl(path, path, "ticks=50000", NULL);
	abort();
}

static void step_shell(const char *command)
{
	execl("/bin/sh", "sh", "-c", command, NULL);
	abort();
}

/* Strict mode allows no other way out. */
static void step_leave(const char *unused)
{
	(void)unused;
	syscall(SYS_exit, 0);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{ "ticks", step_ticks },
		{ "thread", step_thread },
		{ "bare-filter", step_bare_filter },
		{ "forbid", step_forbid },
		{ "forbid-by-argument", step_forbid_by_argument },
		{ "forbid-while-busy", step_forbid_while_busy },
		{ "read-only", step_read_only },
		{ "no-counter", step_no_counter },
		{ "bad-pointers", step_bad_pointers },
		{ "allow-only", step_allow_only },
		{ "refused", step_refused },
		{ "shell", step_shell },
		{ "fork", step_fork },
		{ "exec", step_exec },
		{ "leave", step_leave },
		{ NULL, NULL },
	};

	(void)argc;
	assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	take_steps(steps, argv + 1);
	return 0;
}
