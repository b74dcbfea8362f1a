#include "tscprof/report.h"
#include "options/request.h"
#include "tscprof/commands.h"
#include "tscprof/companions.h"
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

struct error *report_check_flags(const struct launch_options *options)
{
	AUTO_ERROR struct error *error = NULL;

	ARRAY_EACH(flag, &options->report_flags)
		error = error ?: flag->row->read(flag->row, flag->value);
	if (!error && options->report_flags.count)
		error = request_check_columns();
	if (!error)
		return NULL;
	launcher_say("%s", error->message);
	if (options->pids.count)
		return error_create("nothing was attached to");
	return error_create("%s was not started", options->command[0]);
}

/* Returns 0 or an errno value. */
static int run_reader(char *const *words, int *wait_status)
{
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_t actions;
	pid_t pid = 0;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	int failure = posix_spawn(&pid, words[0], &actions, NULL, words, environ);

	if (!failure && waitpid(pid, wait_status, 0) < 0)
		failure = errno;
	posix_spawn_file_actions_destroy(&actions);
	signal(SIGCHLD, inherited);
	return failure;
}

/* A bare name could be taken for a flag, or for a command such as `top`. */
static char *as_operand(const char *trace)
{
	bool is_plain = strchr(trace, '.') && *trace != '-';

	return memory_format("%s%s", is_plain || *trace == '/' ? "" : "./", trace);
}

struct error *report_print(const struct launch_options *options, char *const *traces, size_t count)
{
	AUTO_STRINGS string_array words = { 0 };
	struct error *error = companion_find(COMPANION_READER, ARRAY_ADD(&words, NULL));
	int wait_status = 0;

	if (error)
		return error;
	ARRAY_EACH(flag, &options->report_flags)
		ARRAY_ADD(&words, flag->value
					  ? memory_format("--%s=%s", flag->row->name, flag->value)
					  : memory_format("--%s", flag->row->name));
	for (size_t i = 0; i < count; i++)
		ARRAY_ADD(&words, as_operand(traces[i]));
	ARRAY_ADD(&words, NULL);

	int failure = run_reader(words.items, &wait_status);

	if (failure)
		return error_from_errno(failure, "cannot run %s", words.items[0]);
	if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGPIPE)
		return error_create("%s ended early: %s; the trace is in %s", COMPANION_READER,
				    strsignal(WTERMSIG(wait_status)), traces[0]);
	return NULL;
}
