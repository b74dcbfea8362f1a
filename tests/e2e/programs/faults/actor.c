/* Makes calls, starts children and ends, in whatever ways its arguments say. */
#include "steps.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../transparency/common/older_systems.h"

#define CHILD_ARGUMENT "ticks=7"
#define NOBODY 65534
#define STACK_BYTES (256 << 10)

static void reap(pid_t child)
{
	assert(child > 0 && waitpid(child, NULL, 0) == child);
}

static void step_threads(const char *count)
{
	for (long left = number(count); left > 0; left--)
		step_thread("3");
}

/* libc maps no memory for this one, so every mmap that fails is the profiler's. */
static void step_static_thread(const char *count)
{
	static char stack[STACK_BYTES] __attribute__((aligned(64)));
	pthread_attr_t attributes;
	pthread_t thread;

	assert(pthread_attr_init(&attributes) == 0);
	assert(pthread_attr_setstack(&attributes, stack, sizeof(stack)) == 0);
	assert(pthread_create(&thread, &attributes, tick_in_thread, (void *)count) == 0);
	assert(pthread_join(thread, NULL) == 0);
}

static void step_nest(const char *depth)
{
	long began = 0;

	nest((int)number(depth) - 1, &began, NULL);
}

static void step_fork(const char *count)
{
	pid_t child = fork();

	if (!child) {
		step_ticks(count);
		_exit(0);
	}
	reap(child);
}

static void die(void)
{
	step_ticks("5");
	raise(SIGKILL);
}

static void step_doomed_children(const char *count)
{
	for (long left = number(count); left > 0; left--) {
		pid_t child = fork();

		if (!child)
			during(die);
		reap(child);
	}
}

/* Like a shell, it first tries a place where the program is not. */
static void step_exec(const char *path)
{
	execl("/nonexistent/program", path, CHILD_ARGUMENT, NULL);
	execl(path, path, CHILD_ARGUMENT, NULL);
}

static void step_vfork(const char *path)
{
	/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	pid_t child = vfork();

	if (!child) {
		step_exec(path);
		_exit(1);
	}
	/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	reap(child);
}

static void step_spawn(const char *path)
{
	char *argv[] = { (char *)path, CHILD_ARGUMENT, NULL };

	if (posix_spawn(NULL, path, NULL, NULL, argv, environ) == 0)
		assert(wait(NULL) > 0);
}

static void step_system(const char *command)
{
	assert(system(command) == 0);
}

static void step_clearenv(const char *unused)
{
	(void)unused;
	assert(clearenv() == 0);
}

static void step_nobody(const char *unused)
{
	(void)unused;
	assert(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static void step_user(const char *user)
{
	assert(setuid(number(user)) == 0);
}

static void step_bare(const char *way)
{
	char *argv[] = { "./actor", NULL };
	char *envp[] = { "PATH=/bin", NULL };

	if (strcmp(way, "execve") == 0)
		execve(argv[0], argv, envp);
	if (strcmp(way, "execle") == 0)
		execle(argv[0], argv[0], "ticks=1", "ticks=1", "ticks=1", "ticks=1", "ticks=1",
		       NULL, envp);
	if (strcmp(way, "execveat") == 0)
		execveat(AT_FDCWD, argv[0], argv, envp, 0);
	fexecve(open(argv[0], O_RDONLY), argv, envp);
}

/* The array, a string in it, or the end of a string cannot be read. */
static void step_bad_environment(const char *unused)
{
	long page_bytes = sysconf(_SC_PAGESIZE);
	char *page = mmap(NULL, 2 * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	char *argv[] = { "./actor", NULL };
	char **environments[] = { (char **)(page + page_bytes),
				  (char *[]){ page + page_bytes, NULL }, (char *[]){ page, NULL },
				  NULL };

	(void)unused;
	memset(page, 'x', page_bytes);
	assert(mprotect(page + page_bytes, page_bytes, PROT_NONE) == 0);
	for (char ***envp = environments; *envp; envp++) {
		assert(execve(argv[0], argv, *envp) == -1 && errno == EFAULT);
		assert(posix_spawn(NULL, argv[0], NULL, NULL, argv, *envp) == EFAULT);
	}
}

static void step_daemon(const char *unused)
{
	(void)unused;
	assert(daemon(0, 1) == 0);
}

/* Unlike in daemon(), the parent's ending is seen. */
static void step_detach(const char *unused)
{
	(void)unused;
	if (fork())
		exit(0);
}

static void step_allocate(const char *bytes)
{
	assert(mmap(NULL, number(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0) != MAP_FAILED);
}

static void step_lock_future(const char *unused)
{
	(void)unused;
	assert(mlockall(MCL_FUTURE) == 0);
}

static void step_rename(const char *name)
{
	assert(rename("trace.bin", name) == 0);
}

/* Opening a FIFO waits for the other side, and reading it for that side to close it. */
static void step_meet(const char *fifo)
{
	int fd = open(fifo, O_RDONLY);
	char byte;

	assert(fd >= 0 && read(fd, &byte, 1) == 0 && close(fd) == 0);
}

static const char *ending;

static void end(void)
{
	if (strcmp(ending, "_exit") == 0)
		_exit(3);
	if (strcmp(ending, "abort") == 0)
		abort();
	if (strcmp(ending, "exec") == 0)
		execl("/bin/true", "true", NULL);
	raise(strcmp(ending, "segv") == 0 ? SIGSEGV : SIGKILL);
}

static void step_end(const char *how)
{
	ending = how;
	during(end);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{ "ticks", step_ticks },
		{ "thread", step_thread },
		{ "threads", step_threads },
		{ "static-thread", step_static_thread },
		{ "nest", step_nest },
		{ "fork", step_fork },
		{ "doomed-children", step_doomed_children },
		{ "exec", step_exec },
		{ "vfork", step_vfork },
		{ "spawn", step_spawn },
		{ "system", step_system },
		{ "clearenv", step_clearenv },
		{ "nobody", step_nobody },
		{ "user", step_user },
		{ "bare", step_bare },
		{ "bad-environment", step_bad_environment },
		{ "daemon", step_daemon },
		{ "detach", step_detach },
		{ "allocate", step_allocate },
		{ "lock-future", step_lock_future },
		{ "rename", step_rename },
		{ "meet", step_meet },
		{ "end", step_end },
		{ NULL, NULL },
	};

	(void)argc;
	take_steps(steps, argv + 1);
	return 0;
}
