/* `tscprof pause` and `tscprof resume` flip a word in the trace that the program has mapped. */
#include "shared/format/pause.h"
#include "base/now.h"
#include "trace/file_names.h"
#include "trace/running.h"
#include "trace/working_file.h"
#include "tscprof/commands.h"
#include "tscprof/launch_options.h"
#include <errno.h>
#include <sys/mman.h>

static struct error *check_live(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	struct error *error = working_file_open(path, &file, &header);

	if (!error && !run_has_running_process(&file, &header))
		error = error_create(
			"%s: its run has ended, or is on another host or in another container",
			path);
	if (!error && working_file_is_copied(path))
		error = error_create("%s: only a copy; name the trace that the run is writing",
				     path);
	return error;
}

static struct error *set_paused(const char *path, bool paused)
{
	struct error *error = check_live(path);

	if (error)
		return error;

	AUTO_CLOSE int descriptor = working_file_open_to_change(path);
	struct trace_header *header = descriptor < 0
					      ? MAP_FAILED
					      : mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE,
						     MAP_SHARED, descriptor, 0);

	if (header == MAP_FAILED)
		return error_from_errno(errno, "cannot change %s", path);
	if (pause_set(header, paused, now_ns()) == paused)
		launcher_say("%s: already %s", path, paused ? "paused" : "recording");
	munmap(header, sizeof(*header));
	return NULL;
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
		AUTO_ERROR struct error *error = set_paused(*paths, paused);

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
