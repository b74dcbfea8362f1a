#include "tscprof/child.h"
#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* How a shell reports a death by signal. */
#define EXIT_SIGNAL_BASE 128

static _Noreturn void become_program(const struct child *child, const char *path,
				     char *const *command, const char *preload_list)
{
	char go = 0;

	/* SIGKILL cannot be passed on, and whoever sends it means the program. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (read(child->gate, &go, sizeof(go)) != sizeof(go))
		_exit(EXIT_TROUBLE);
	sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
	/* Unlike execv(), this gives a script without a `#!` line to the shell. */
	if (!setenv("LD_PRELOAD", preload_list, 1))
		execvp(path, command);

	int failure = errno;

	send(child->gate, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(EXIT_TROUBLE);
}

struct error *child_start_held(const char *path, char *const *command, const char *preload_list,
			       struct child *child)
{
	int ends[2];
	sigset_t all;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot start %s", path);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &child->original_mask);

	/* While SIGCHLD is ignored, the kernel throws exit statuses away. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);

	child->pid = fork();

	struct error *error =
		child->pid < 0 ? error_from_errno(errno, "cannot start %s", path) : NULL;

	child->gate = ends[child->pid == 0];
	close(ends[child->pid != 0]);
	if (child->pid == 0) {
		signal(SIGCHLD, inherited);
		become_program(child, path, command, preload_list);
	}
	return error;
}

int child_release(struct child *child)
{
	AUTO_CLOSE int gate = child->gate;
	int failure = 0;

	child->gate = -1;
	send(gate, "", 1, MSG_NOSIGNAL);
	return read(gate, &failure, sizeof(failure)) == sizeof(failure) ? failure : 0;
}

int child_imitate_ending(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);

	int number = WTERMSIG(wait_status);
	sigset_t none;

	/* A core of the launcher would overwrite the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	raise(number);
	return EXIT_SIGNAL_BASE + number;
}
