#include "run/run.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/clock.h"
#include "run/environment.h"
#include "run/header.h"
#include "run/process.h"
#include "run/space.h"
#include "run/trace_file.h"
#include "shared/rank.h"
#include "shared/settings.h"
#include <limits.h>
#include <sys/utsname.h>

struct run run;

static void *allocate_for_settings(void *context, size_t bytes)
{
	(void)context;
	return memory_keep(bytes);
}

static int read_for_settings(void *context, const char *path, char **text, size_t *bytes)
{
	(void)context;
	return file_read_whole(path, text, bytes);
}

static void complain_of_setting(void *context, const char *line)
{
	(void)context;
	complain(line, NULL);
}

static const char *trace_path(const char *output, const struct rank *rank, const char *host)
{
	char *name = memory_keep(PATH_MAX);

	if (name && !rank_trace_name(output, rank, sys_pid(), host, name, PATH_MAX)) {
		complain_of_error("cannot create", output, ENAMETOOLONG, "not recording");
		return NULL;
	}

	const char *path = name ? file_absolute_path(name) : NULL;

	if (!path)
		complain_of_error("cannot create", name ? name : output, name ? ENOENT : ENOMEM,
				  "not recording");
	return path;
}

static bool begin(char **argv, char **envp)
{
	static const struct settings_host host = {
		.allocate = allocate_for_settings,
		.read_file = read_for_settings,
		.complain = complain_of_setting,
	};
	struct settings settings;
	struct rank rank = rank_detect(envp);
	struct utsname system = { 0 };

	settings_load(&host, envp, &settings);
	sys(SYS_uname, &system);

	const char *path = trace_path(settings.output, &rank, system.nodename);
	int fd = path ? trace_file_create(&path) : -1;

	if (fd < 0)
		return false;

	int error = space_create(fd, path, &run.header);

	if (!error)
		error = header_fill(run.header, &settings, &rank, system.nodename);
	if (!error && !process_start(argv))
		error = run.header->space_error ? -run.header->space_error : -ENOMEM;
	if (error) {
		trace_file_discard(fd, path);
		complain_of_error("cannot write", path, -error, "not recording");
		return false;
	}
	header_publish(run.header);
	trace_file_share(fd);
	run.began_here = true;
	environment_name_run(envp, run.header->run_id, path);
	return true;
}

/* A child says nothing of its troubles: its stderr may be some other program's input. */
static bool join(char **argv, const struct inherited_run *inherited)
{
	const char *path = inherited->path;
	int fd = trace_file_open(&path, inherited->id);

	if (fd < 0)
		return false;

	int error = space_join(fd, path, &run.header);

	trace_file_share(fd);
	if (error)
		return false;
	clock_adopt(run.header);
	return process_start(argv);
}

static bool read_selection(void)
{
	const char *symbols = space_at(run.header->symbols.offset);
	void *storage = memory_keep(pattern_list_bytes(symbols) + 1);

	if (!storage)
		return false;
	pattern_list_init(&run.patterns, symbols, storage);
	run.args = space_at(run.header->args.offset);
	if (!run.patterns.selects && run.began_here)
		run.header->flags |= RUN_DEFAULT_SELECTION;
	return true;
}

bool run_open(char **argv, char **envp)
{
	struct inherited_run inherited;

	if (environment_find_run(envp, &inherited))
		return inherited.id && join(argv, &inherited) && read_selection();
	if (begin(argv, envp))
		return read_selection();
	/* Otherwise each child would try again, and repeat the complaint. */
	environment_name_run(envp, 0, "");
	return false;
}
