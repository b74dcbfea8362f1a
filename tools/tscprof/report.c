#include "tscprof/report.h"
#include "tscprof/companions.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

static int spawn_reader(char *const *words, const char *output, pid_t *pid)
{
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	if (output)
		posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY, 0);
	else
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	int failure = posix_spawn(pid, words[0], &actions, NULL, words, environ);

	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

/* Its standard output goes to the file `output`, or with NULL to standard error. */
static struct error *run_reader(const struct launch_options *options, char *const *last_words,
				size_t last_count, const char *output, int *wait_status)
{
	AUTO_FREE char *reader = NULL;
	struct error *error = companion_find(COMPANION_READER, &reader);

	if (error)
		return error;

	size_t count = options->report_flags.count;
	AUTO_FREE char **words = memory_zeroed(1 + count + last_count + 1, sizeof(*words));

	words[0] = reader;
	for (size_t i = 0; i < count; i++)
		words[1 + i] = options->report_flags.items[i];
	for (size_t i = 0; i < last_count; i++)
		words[1 + count + i] = last_words[i];

	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	pid_t pid = 0;
	int failure = spawn_reader(words, output, &pid);

	if (!failure && waitpid(pid, wait_status, 0) < 0)
		failure = errno;
	signal(SIGCHLD, inherited);
	return failure ? error_from_errno(failure, "cannot run %s", reader) : NULL;
}

struct error *report_check_flags(const struct launch_options *options)
{
	if (!options->report_flags.count)
		return NULL;

	int wait_status = 0;
	struct error *error =
		run_reader(options, (char *[]){ "--version" }, 1, "/dev/null", &wait_status);

	if (!error && wait_status)
		return error_create("%s was not started", options->command[0]);
	return error;
}

/* A bare name could be taken for a flag, or for a command such as `top`. */
static char *as_operand(const char *trace)
{
	bool is_plain = strchr(trace, '.') && *trace != '-';

	return memory_format("%s%s", is_plain || *trace == '/' ? "" : "./", trace);
}

struct error *report_print(const struct launch_options *options, char *const *traces, size_t count)
{
	AUTO_FREE char **operands = memory_zeroed(count, sizeof(*operands));
	int wait_status = 0;

	for (size_t i = 0; i < count; i++)
		operands[i] = as_operand(traces[i]);

	struct error *error = run_reader(options, operands, count, NULL, &wait_status);

	for (size_t i = 0; i < count; i++)
		free(operands[i]);
	if (!error && WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGPIPE)
		return error_create("%s ended early: %s; the trace is in %s", COMPANION_READER,
				    strsignal(WTERMSIG(wait_status)), traces[0]);
	return error;
}
