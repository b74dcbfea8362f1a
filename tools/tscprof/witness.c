#include "tscprof/witness.h"
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * Under our name, `pkill tscprof` would reach the witness too, and look like a signal to the group.
 */
static void drop_name(void)
{
	prctl(PR_SET_NAME, "signal-witness");
	memset(program_invocation_name, ' ', strlen(program_invocation_name));
}

static _Noreturn void answer_questions(int channel)
{
	drop_name();
	for (int number; read(channel, &number, sizeof(number)) == sizeof(number);) {
		sigset_t asked;

		sigemptyset(&asked);
		sigaddset(&asked, number);

		bool saw = sigtimedwait(&asked, NULL, &(struct timespec){ 0 }) == number;

		send(channel, &saw, sizeof(saw), MSG_NOSIGNAL);
	}
	_exit(0);
}

struct witness witness_start(void)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return (struct witness){ .pid = -1, .channel = -1 };

	pid_t pid = fork();

	close(ends[pid != 0]);
	if (pid == 0)
		answer_questions(ends[1]);
	return (struct witness){ .pid = pid, .channel = ends[0] };
}

void witness_stop(const struct witness *witness)
{
	close(witness->channel);
	if (witness->pid > 0) {
		kill(witness->pid, SIGKILL);
		waitpid(witness->pid, NULL, 0);
	}
}

/* The kernel signals a group's newest member first, so the witness never lags behind us. */
bool witness_saw(const struct witness *witness, int number)
{
	bool saw = false;
	siginfo_t stop = { 0 };

	if (witness->pid < 0)
		return false;
	/* A SIGSTOP to the group stops the witness too, and only we may have been continued. */
	if (!waitid(P_PID, witness->pid, &stop, WSTOPPED | WNOHANG) && stop.si_pid)
		kill(witness->pid, SIGCONT);
	send(witness->channel, &number, sizeof(number), MSG_NOSIGNAL);
	return read(witness->channel, &saw, sizeof(saw)) == sizeof(saw) && saw && !stop.si_pid;
}
