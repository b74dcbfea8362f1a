#include "tscprof/child.h"
#include "base/now.h"
#include "tscprof/witness.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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
	if (!preload_list || !setenv("LD_PRELOAD", preload_list, 1))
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

/* While the program runs, the launcher stands in for it towards shells and supervisors. */

struct supervision {
	struct rusage usage;
	pid_t pid;
	struct witness witness;
	int stopped_by; /* a signal, while the program is stopped and the launcher is not */
	bool is_stop_wanted;
};

/* The other end of a pipe must see it close when the program closes it. */
static void let_go_of_streams(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0)
		return;
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	if (null > STDOUT_FILENO)
		close(null);
}

static bool is_job_control_stop(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* Returns once the launcher is continued, with that SIGCONT still pending. */
static void stop_like_program(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	sigprocmask(SIG_BLOCK, &only, NULL);
}

static void pass_on(struct supervision *supervision, const siginfo_t *signal)
{
	int number = signal->si_signo;
	bool has_arrived = witness_saw(&supervision->witness, number) &&
			   getpgid(supervision->pid) == getpgrp();
	bool is_from_program = signal->si_code <= 0 && signal->si_pid == supervision->pid;

	if (is_job_control_stop(number) || number == SIGCONT)
		supervision->is_stop_wanted = number != SIGCONT;
	if (has_arrived || is_from_program)
		return;
	if (signal->si_code == SI_QUEUE)
		sigqueue(supervision->pid, number, signal->si_value);
	else
		kill(supervision->pid, number);
}

static bool has_ended(struct supervision *supervision, int *wait_status)
{
	if (wait4(supervision->pid, wait_status, WNOHANG | WUNTRACED | WCONTINUED,
		  &supervision->usage) <= 0)
		return false;
	supervision->stopped_by = WIFSTOPPED(*wait_status) ? WSTOPSIG(*wait_status) : 0;
	return WIFEXITED(*wait_status) || WIFSIGNALED(*wait_status);
}

/*
 * Whoever sends SIGSTOP to the program alone will not think of continuing the launcher. But a
 * program that took the terminal for a group of its own, as a shell does, must give it up when it
 * stops, and get it back with `fg`.
 */
static void follow_stop(struct supervision *supervision)
{
	int number = supervision->stopped_by;

	if (!number)
		return;

	AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
	pid_t group = getpgid(supervision->pid);
	bool took_terminal = group != getpgrp() && tcgetpgrp(terminal) == group;

	if (!is_job_control_stop(number) && !supervision->is_stop_wanted && !took_terminal)
		return;
	supervision->stopped_by = 0;
	stop_like_program(number);
	if (took_terminal && tcgetpgrp(terminal) == getpgrp())
		tcsetpgrp(terminal, group);
}

/* Returns false if the time came first. */
static bool await_signal(const sigset_t *all, siginfo_t *signal, uint64_t deadline_ns)
{
	uint64_t now = now_ns();
	uint64_t ns = deadline_ns > now ? deadline_ns - now : 0;
	struct timespec left = { (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };

	return sigtimedwait(all, signal, deadline_ns == UINT64_MAX ? NULL : &left) > 0;
}

int child_wait(const struct child *child, uint64_t *cpu_ns)
{
	let_go_of_streams();

	struct supervision supervision = { .pid = child->pid, .witness = witness_start() };
	uint64_t alarm_ns = child->alarm ? child->alarm_ns : UINT64_MAX;
	int wait_status = 0;
	sigset_t all;
	siginfo_t signal;

	sigfillset(&all);
	while (!has_ended(&supervision, &wait_status)) {
		follow_stop(&supervision);
		if (await_signal(&all, &signal, alarm_ns) && signal.si_signo != SIGCHLD)
			pass_on(&supervision, &signal);
		if (child->alarm && now_ns() >= alarm_ns) {
			alarm_ns = UINT64_MAX;
			child->alarm(child->context);
		}
	}
	witness_stop(&supervision.witness);
	*cpu_ns = timeval_ns(supervision.usage.ru_utime) + timeval_ns(supervision.usage.ru_stime);

	/* What is still pending was meant for the program, and must not cost the report. */
	while (sigtimedwait(&all, NULL, &(struct timespec){ 0 }) > 0)
		;
	sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
	return wait_status;
}
