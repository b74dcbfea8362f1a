#include "tscprof/child_trace.h"
#include "base/memory.h"
#include "base/now.h"
#include "shared/format/liveness.h"
#include "shared/format/space_word.h"
#include "shared/format/working_name.h"
#include "trace/catalog.h"
#include "trace/header.h"
#include "trace/running.h"
#include "trace/working_file.h"
#include "tscprof/commands.h"
#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

/* Some file systems keep times only to two seconds. */
#define FILE_TIME_SLACK_NS (2 * NS_PER_SECOND)
#define NEWCOMER_WAITS 500
#define NEWCOMER_WAIT_US 1000
#define WAIT_FIELDS_OFFSET offsetof(struct trace_header, wait_status)
#define WAIT_FIELDS_BYTES \
	(offsetof(struct trace_header, wait_monotonic_ns) + sizeof(uint64_t) - WAIT_FIELDS_OFFSET)

/* In a container every run has the same pid, so an old trace must be told by its time too. */
static bool is_childs_trace(const char *path, const struct child_run *ran)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	struct trace_process first;
	AUTO_ERROR struct error *error = working_file_open(path, &file, &header);

	return !error && header.start_monotonic_ns >= ran->start_ns &&
	       header.start_monotonic_ns <= ran->end_ns && header.first_process &&
	       process_read(&file, &header, header.first_process, &first) &&
	       first.pid == (uint32_t)ran->pid;
}

static bool try_path(const char *path, const struct child_run *ran, char **found)
{
	if (!is_childs_trace(path, ran))
		return false;
	*found = memory_copy_string(path);
	return true;
}

static bool try_beside(const char *asked, const struct child_run *ran, char **found)
{
	for (unsigned attempt = 1; attempt <= RANK_OTHER_NAME_ATTEMPTS; attempt++) {
		char other[PATH_MAX];
		struct text text = text_over(other, sizeof(other));

		rank_add_other_name(&text, asked, ran->pid, attempt);
		if (try_path(other, ran, found))
			return true;
	}
	return false;
}

static bool try_temporary(const struct child_run *ran, char **found)
{
	const char *directories[] = { getenv("TMPDIR") ?: "", RANK_TEMPORARY_DIRECTORIES };

	for (size_t i = 0; i < COUNT_OF(directories); i++) {
		AUTO_FREE char *path = memory_format("%s" RANK_TEMPORARY_NAME, directories[i]);

		if (try_beside(path, ran, found))
			return true;
	}
	return false;
}

/* A later run may have set the trace aside, or this one may have had to take another name. */
static bool try_names(const char *asked, const struct child_run *ran, char **found)
{
	AUTO_FREE char *old = memory_format("%s.old", asked);

	return try_path(asked, ran, found) || try_path(old, ran, found) ||
	       try_beside(asked, ran, found) || try_temporary(ran, found);
}

static void name_trace(const struct child_run *ran, struct rank rank, char name[PATH_MAX])
{
	struct utsname system = { 0 };

	uname(&system);
	rank_trace_name(ran->output, &rank, ran->pid, system.nodename, name, PATH_MAX);
}

/* By the wall clock, since a rank may have run on another host. */
static bool is_new_trace_of_rank(const char *path, const struct child_run *ran, int32_t rank)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);

	return !error && header.rank == rank && header.start_realtime_ns >= ran->start_realtime_ns;
}

void child_trace_find_ranks(const struct child_run *ran, string_array *paths)
{
	for (struct rank rank = { 0 };; rank.rank++) {
		char path[PATH_MAX];

		name_trace(ran, rank, path);
		if (!is_new_trace_of_rank(path, ran, rank.rank))
			return;
		ARRAY_ADD(paths, memory_copy_string(path));
	}
}

char *child_trace_find_in_place(const struct child_run *ran)
{
	char asked[PATH_MAX];
	char *path = NULL;

	name_trace(ran, ran->rank, asked);
	try_names(asked, ran, &path);
	return path;
}

static bool has_changed_during(const char *path, const struct child_run *ran)
{
	struct stat status;

	return !lstat(path, &status) && S_ISREG(status.st_mode) &&
	       status.st_ctime * NS_PER_SECOND + FILE_TIME_SLACK_NS >= ran->start_realtime_ns;
}

/* A renamed trace is best. If it has left the directory, its working file is still there. */
static char *search_directory(const char *directory_path, const struct child_run *ran)
{
	DIR *directory = opendir(directory_path);
	char *found = NULL;

	if (!directory)
		return NULL;
	for (const struct dirent *entry;
	     (!found || working_name_stem_bytes(found)) && (entry = readdir(directory));) {
		AUTO_FREE char *path = memory_format("%s/%s", directory_path, entry->d_name);

		if (has_changed_during(path, ran) && is_childs_trace(path, ran) &&
		    !working_file_is_copied(path)) {
			free(found);
			found = TAKE(path);
		}
	}
	closedir(directory);
	return found;
}

struct error *child_trace_find(const struct child_run *ran, char **path)
{
	char asked[PATH_MAX];

	name_trace(ran, ran->rank, asked);

	AUTO_FREE char *directory = memory_copy_string(asked);

	*path = child_trace_find_in_place(ran) ?: search_directory(dirname(directory), ran);
	if (*path)
		return NULL;
	return error_create("the program left no trace in %s, so there is no report", asked);
}

/* As in the preload, only a finished trace or an empty file may be moved or replaced. */
static bool must_stay(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);
	AUTO_FREE char *working = working_file_find(path);

	return !access(path, F_OK) && ((error && file.bytes) || run_may_be_live(working ?: path));
}

static struct error *make_way(const struct child_run *ran, char **path)
{
	char asked[PATH_MAX];
	struct stat status;

	name_trace(ran, ran->rank, asked);
	/* The trace goes where a link leads, and the link stays. */
	*path = !lstat(asked, &status) && S_ISLNK(status.st_mode) ? realpath(asked, NULL) : NULL;
	*path = *path ?: memory_copy_string(asked);
	if (stat(*path, &status))
		return NULL;
	if (!S_ISREG(status.st_mode))
		return error_create("cannot write the trace to %s: it is no regular file", asked);

	AUTO_FREE char *old = memory_format("%s" LIVENESS_OLD_SUFFIX, *path);

	if (must_stay(*path) || must_stay(old)) {
		char other[PATH_MAX];
		struct text text = text_over(other, sizeof(other));

		rank_add_other_name(&text, asked, ran->pid, 1);
		launcher_say("%s is in use or cannot be kept as .old, so this trace is %s", asked,
			     other);
		free(*path);
		*path = memory_copy_string(other);
		return NULL;
	}

	return rename(*path, old) ? error_from_errno(errno, "cannot set %s aside", *path) : NULL;
}

struct callless_trace {
	struct trace_header header;
	struct trace_process process;
	char command[];
};

static void describe_run(struct callless_trace *trace, const struct child_run *ran)
{
	struct utsname system = { 0 };

	uname(&system);
	trace->header = (struct trace_header){
		.version = TRACE_VERSION,
		.header_bytes = sizeof(trace->header),
		.run_id = text_hash(ran->start_realtime_ns, &ran->pid, sizeof(ran->pid)) | 1,
		.machine = strcmp(system.machine, "aarch64") ? EM_X86_64 : EM_AARCH64,
		.clock = TRACE_CLOCK_MONOTONIC,
		.rank = ran->rank.rank,
		.rank_count = ran->rank.count,
		.job_hash = ran->rank.job_hash,
		.start_ticks = ran->start_ns,
		.start_monotonic_ns = ran->start_ns,
		.start_realtime_ns = ran->start_realtime_ns,
		.step_ticks = 1,
		.first_process = offsetof(struct callless_trace, process),
		.last_process = offsetof(struct callless_trace, process),
	};
	memcpy(trace->header.magic, TRACE_MAGIC, TRACE_MAGIC_BYTES);
	memcpy(trace->header.host, system.nodename, sizeof(trace->header.host) - 1);
	trace->process = (struct trace_process){
		.pid = ran->pid,
		.parent_pid = getpid(),
		.start_ticks = ran->start_ns,
		.end_ticks = ran->end_ns,
		.ending = WIFEXITED(ran->wait_status) ? ENDING_EXIT : ENDING_NONE,
		.exit_status = WEXITSTATUS(ran->wait_status),
		.command.offset = offsetof(struct callless_trace, command),
	};
}

struct error *child_trace_create(const struct child_run *ran, char *const *command,
				 uint32_t run_flags, char **found)
{
	size_t command_bytes = 0;

	for (char *const *word = command; *word; word++)
		command_bytes += strlen(*word) + 1;

	size_t bytes = space_whole_units(sizeof(struct callless_trace) + command_bytes + 1);
	AUTO_FREE struct callless_trace *trace = memory_zeroed(bytes, 1);
	AUTO_FREE char *path = NULL;
	struct error *error = make_way(ran, &path);

	if (error)
		return error;
	describe_run(trace, ran);
	trace->header.flags = run_flags;
	trace->header.space = space_word(bytes, bytes);
	trace->process.command.bytes = command_bytes;
	for (char *end = trace->command; *command; command++)
		end = stpcpy(end, *command) + 1;

	AUTO_FCLOSE FILE *file = fopen(path, "wxe");

	if (!file || fwrite(trace, bytes, 1, file) != 1 || fflush(file))
		return error_from_errno(errno, "cannot write %s", path);
	*found = TAKE(path);
	return NULL;
}

/* Without it a report makes do with the program's own readings. */
static void store_cpu_time(int descriptor, uint64_t cpu_ns)
{
	uint64_t first = 0;

	if (pread(descriptor, &first, sizeof(first),
		  offsetof(struct trace_header, first_process)) == sizeof(first) &&
	    first)
		(void)!pwrite(descriptor, &cpu_ns, sizeof(cpu_ns),
			      (off_t)(first + offsetof(struct trace_process, waited_cpu_ns)));
}

/* Only these fields are written, since the child's own children may still be recording. */
struct error *child_trace_store_ending(const struct child_run *ran, const char *path)
{
	AUTO_CLOSE int descriptor = working_file_open_to_change(path);
	struct trace_header ending = {
		.wait_status = ran->wait_status,
		.has_wait_status = true,
		.wait_monotonic_ns = ran->end_ns,
	};

	if (descriptor < 0 || pwrite(descriptor, (char *)&ending + WAIT_FIELDS_OFFSET,
				     WAIT_FIELDS_BYTES, WAIT_FIELDS_OFFSET) < 0)
		return error_from_errno(errno, "cannot note the exit status in %s", path);
	store_cpu_time(descriptor, ran->cpu_ns);
	return NULL;
}

/* Whoever has the trace mapped shares a lock on it, from the moment of the fork. */
static bool has_unlisted_process(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = working_file_open(path, &file, &header);

	return !error && !run_has_running_process(&file, &header) &&
	       flock(file.descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
}

void child_trace_await_newcomers(const char *path)
{
	for (int waits = 0; waits < NEWCOMER_WAITS && has_unlisted_process(path); waits++)
		usleep(NEWCOMER_WAIT_US);
}
