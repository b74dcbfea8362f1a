/* Usage: hasty PROGRAM [ARGUMENT...]. Leaves a zombie, spawns the program, and ends at once. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
	siginfo_t zombie;
	pid_t child = fork();

	if (!child)
		_exit(0);
	return count < 2 || waitid(P_PID, child, &zombie, WEXITED | WNOWAIT) ||
	       posix_spawn(&child, arguments[1], NULL, NULL, arguments + 1, environ);
}
