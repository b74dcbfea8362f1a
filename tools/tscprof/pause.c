/* `tscprof pause` and `tscprof resume` flip a word in the trace that the program has mapped. */
#include "shared/format/pause.h"
#include "base/now.h"
#include "trace/file_names.h"
#include "trace/running.h"
#include "trace/trace.h"
#include "trace/working_file.h"
#include "tscprof/commands.h"
#include "tscprof/launch_options.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

static struct error *check_live(const char *path, struct trace *trace)
{
	bool is_live = false;

	for (size_t i = 0; i < trace_part_count(trace); i++)
		is_live |= run_has_running_process(&trace_part(trace, i)->file,
						   &trace_part(trace, i)->header);
	if (!is_live)
		return error_create(
			"%s: its run has ended, or is on another host or in another container",
			path);
	if (working_file_is_copied(path))
		return error_create("%s: only a copy; name the trace that the run is writing",
				    path);
	return NULL;
}

/* Takes over the descriptor, which may be negative with errno set. */
static struct error *set_in_file(int opened, const char *path, bool paused, bool *has_changed)
{
	AUTO_CLOSE int descriptor = opened;
	struct trace_header *header = descriptor < 0
					      ? MAP_FAILED
					      : mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE,
						     MAP_SHARED, descriptor, 0);

	if (header == MAP_FAILED)
		return error_from_errno(errno, "cannot change %s", path);
	*has_changed |= pause_set(header, paused, now_ns()) != paused;
	munmap(header, sizeof(*header));
	return NULL;
}

/* The trace comes first, and is then read again, since a new annex copies its state from there. */
static struct error *set_in_annexes(const char *path, bool paused, bool *has_changed)
{
	AUTO_TRACE struct trace trace;
	struct error *error = trace_peek(path, &trace);

	ARRAY_EACH(annex, &trace.annexes) {
		AUTO_FREE char *link = trace_file_descriptor_path((*annex)->file.descriptor);

		if (!error && (*annex)->annex_path)
			error = set_in_file(open(link, O_RDWR | O_CLOEXEC | O_NONBLOCK),
					    (*annex)->annex_path, paused, has_changed);
	}
	if (!error && trace.missing_annexes.count)
		error = error_create("cannot find or read %s", trace.missing_annexes.items[0]);
	return error;
}

struct error *pause_trace(const char *path, bool paused)
{
	AUTO_TRACE struct trace trace;
	bool has_changed = false;
	struct error *error = trace_peek(path, &trace)
				      ?: check_live(path, &trace)
				      ?: set_in_file(working_file_open_to_change(path), path, paused, &has_changed)
				      ?: set_in_annexes(path, paused, &has_changed);

	if (!error && !has_changed)
		launcher_say("%s: already %s", path, paused ? "paused" : "recording");
	return error;
}

/* One rank that has ended must not keep the others from being paused. */
static struct error *set_all_paused(char **argv, bool paused, int *exit_status)
{
	char *const *paths = argv + 1;

	if (*paths && (!strcmp(*paths, "--help") || !strcmp(*paths, "-h"))) {
		launcher_print_help();
		return NULL;
	}
	if (*paths && !strcmp(*paths, "--"))
		paths++;
	else if (*paths && **paths == '-')
		return error_create("%s takes no flags, only the names of traces", argv[0]);
	if (!*paths)
		paths = trace_default_paths();
	for (; *paths; paths++) {
		AUTO_ERROR struct error *error = pause_trace(*paths, paused);

		if (error) {
			launcher_say("%s", error->message);
			*exit_status = EXIT_TROUBLE;
		}
	}
	return NULL;
}

struct error *pause_run(char **argv, int *exit_status)
{
	return set_all_paused(argv, true, exit_status);
}

struct error *resume_run(char **argv, int *exit_status)
{
	return set_all_paused(argv, false, exit_status);
}
