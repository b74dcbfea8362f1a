#include "trial/trial.h"
#include "base/directory.h"
#include "base/words.h"
#include "table/document.h"
#include "trial/command_words.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SHOWN_ERROR_BYTES 1024

static const char *const side_names[SIDE_COUNT] = { "base", "new" };
static const int ending_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE };

static volatile sig_atomic_t caught_signal;
static volatile sig_atomic_t running_launcher;

/* A program may ignore the signal, so a second Ctrl-C kills it. */
static void pass_on(int number)
{
	int saved = errno;

	if (running_launcher)
		kill(running_launcher, number == SIGINT && caught_signal ? SIGKILL : number);
	caught_signal = number;
	errno = saved;
}

/* An ignored signal stays so, as under nohup. */
static void catch_signals(void)
{
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
		struct sigaction action;

		if (sigaction(ending_signals[i], NULL, &action) || action.sa_handler == SIG_IGN)
			continue;
		action = (struct sigaction){ .sa_handler = pass_on, .sa_flags = SA_RESTART };
		sigaction(ending_signals[i], &action, NULL);
	}
}

bool trial_is_interrupted(void)
{
	return caught_signal;
}

/* Traces of an earlier comparison would pass for this one's, so the directory must be empty. */
static struct error *make_directory(struct trial *trial)
{
	AUTO_FREE char *path =
		trial->kept_in ? memory_copy_string(trial->kept_in)
			       : memory_format("%s/tscprof-compare-XXXXXX", directory_temporary());

	if (trial->kept_in ? mkdir(path, ACCESSPERMS) && errno != EEXIST : !mkdtemp(path))
		return error_from_errno(errno, "cannot make the directory %s", path);

	DIR *files = opendir(path);
	bool is_empty = true;

	if (!files)
		return error_from_errno(errno, "cannot keep traces in %s", path);
	for (const struct dirent *file; (file = readdir(files));)
		is_empty &= !strcmp(file->d_name, ".") || !strcmp(file->d_name, "..");
	closedir(files);
	if (!is_empty)
		return error_create("cannot keep traces in %s, which is not empty", path);
	trial->directory = memory_check(realpath(path, NULL));
	return NULL;
}

static char **copy_environment(void)
{
	size_t count = 0;

	while (environ[count])
		count++;
	return memcpy(memory_zeroed(count + 1, sizeof(*environ)), environ,
		      count * sizeof(*environ));
}

struct error *trial_begin(struct trial *trial)
{
	struct error *error = NULL;

	for (enum side side = 0; side < SIDE_COUNT && !error; side++)
		error = command_words_split(trial->commands[side], &trial->words[side]);
	trial->environment = copy_environment();
	catch_signals();
	return error ?: make_directory(trial);
}

static char *errors_path(const struct trial *trial, enum side side)
{
	return memory_format("%s/%s.stderr", trial->directory, side_names[side]);
}

/* Returns 0 or an errno value. */
static int run_launcher(char *const *words, char *const *environment, const char *errors,
			int *wait_status)
{
	posix_spawn_file_actions_t actions;
	pid_t pid = 0;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors,
					 O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);

	int failure = posix_spawn(&pid, "/proc/self/exe", &actions, NULL, words, environment);

	posix_spawn_file_actions_destroy(&actions);
	if (failure)
		return failure;
	running_launcher = pid;
	if (caught_signal)
		kill(pid, caught_signal);
	if (TEMP_FAILURE_RETRY(waitpid(pid, wait_status, 0)) < 0)
		failure = errno;
	running_launcher = 0;
	return failure;
}

static void tell_errors(const struct trial *trial, enum side side)
{
	AUTO_FREE char *path = errors_path(trial, side);
	AUTO_FCLOSE FILE *file = fopen(path, "re");
	char line[SHOWN_ERROR_BYTES];

	if (file && fseek(file, -SHOWN_ERROR_BYTES, SEEK_END))
		rewind(file);
	while (file && fgets(line, sizeof(line), file)) {
		line[strcspn(line, "\n")] = '\0';
		print_diagnostic(words_format("%s said", side_names[side]).text, line);
	}
}

/* The ranks of a job write STEM.RANK.bin, and whoever compares mpirun is asking about those. */
static bool find_traces(const char *stem, string_array *traces)
{
	for (int rank = 0;; rank++) {
		AUTO_FREE char *path = memory_format("%s.%d.bin", stem, rank);

		if (access(path, F_OK))
			break;
		ARRAY_ADD(traces, TAKE(path));
	}

	AUTO_FREE char *path = memory_format("%s.bin", stem);

	if (!traces->count && !access(path, F_OK))
		ARRAY_ADD(traces, TAKE(path));
	return traces->count;
}

/* A % in the directory is no placeholder. */
static char *output_flag(const char *stem)
{
	char *flag = memory_copy_string("--output=");

	for (; *stem; stem++)
		words_append(&flag, *stem == '%' ? "%%%c" : "%c", *stem);
	words_append(&flag, ".bin");
	return flag;
}

/* What one run leaves. */
struct result {
	string_array traces;
	int wait_status;
};

static struct error *run_side(const struct trial *trial, enum run_kind kind, enum side side,
			      struct result *result, int *exit_status)
{
	AUTO_FREE char *stem =
		memory_format("%s/%s%s.%zu", trial->directory, kind == KIND_NATIVE ? "native-" : "",
			      side_names[side], trial->pairs[kind] + 1);
	AUTO_FREE char *output = output_flag(stem);
	AUTO_FREE char *errors = errors_path(trial, side);
	AUTO_ARRAY name_array words = { 0 };
	const char *const flags[] = { "tscprof", "--no-report", "--annotate", output };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		ARRAY_ADD(&words, flags[i]);
	if (kind == KIND_NATIVE)
		ARRAY_ADD(&words, "--native");
	else if (trial->selects_all)
		ARRAY_ADD(&words, "--all");
	ARRAY_ADD(&words, "--");
	ARRAY_EACH(word, &trial->words[side])
		ARRAY_ADD(&words, *word);
	ARRAY_ADD(&words, NULL);

	int failure = run_launcher((char *const *)words.items, trial->environment, errors,
				   &result->wait_status);

	if (failure)
		return error_from_errno(failure, "cannot run '%s'", trial->commands[side]);
	if (find_traces(stem, &result->traces) || caught_signal)
		return NULL;
	tell_errors(trial, side);
	if (WIFEXITED(result->wait_status) && WEXITSTATUS(result->wait_status) > EXIT_TROUBLE)
		*exit_status = WEXITSTATUS(result->wait_status);
	return error_create("'%s' could not be recorded", trial->commands[side]);
}

struct error *trial_run_pair(struct trial *trial, enum run_kind kind, int *exit_status)
{
	struct result results[SIDE_COUNT] = { 0 };
	struct error *error = NULL;

	for (enum side side = 0; side < SIDE_COUNT && !error && !caught_signal; side++)
		error = run_side(trial, kind, side, &results[side], exit_status);

	bool counts = !error && !caught_signal;

	for (enum side side = 0; side < SIDE_COUNT && counts; side++)
		trial->wait_statuses[side] = results[side].wait_status;
	counts &= kind == KIND_RECORDED || !trial_is_broken(trial);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ARRAY_EACH(path, &results[side].traces) {
			if (counts)
				ARRAY_ADD(&trial->traces[kind][side], TAKE(*path));
			else
				unlink(*path);
		}
		strings_free(&results[side].traces);
	}
	trial->pairs[kind] += counts;
	return error;
}

bool trial_is_broken(const struct trial *trial)
{
	return trial->wait_statuses[SIDE_BASE] != trial->wait_statuses[SIDE_NEW] ||
	       WIFSIGNALED(trial->wait_statuses[SIDE_NEW]);
}

void trial_tell_failures(const struct trial *trial)
{
	int status = trial->wait_statuses[SIDE_NEW];

	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (trial->wait_statuses[side])
			tell_errors(trial, side);
	if (status && !trial_is_broken(trial))
		print_diagnostic(
			NULL, words_format("both commands exit with status %d", WEXITSTATUS(status))
				      .text);
}

void trial_end(struct trial *trial)
{
	if (trial->directory && !trial->kept_in)
		directory_remove(trial->directory);
	free(trial->directory);
	free(trial->environment);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		strings_free(&trial->words[side]);
		for (enum run_kind kind = 0; kind < KIND_COUNT; kind++)
			strings_free(&trial->traces[kind][side]);
	}
	if (caught_signal) {
		fflush(stdout);
		signal(caught_signal, SIG_DFL);
		raise(caught_signal);
	}
}
