#include "run/placement.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/run.h"
#include "run/space.h"
#include "run/trace_file.h"
#include "run/working_file.h"
#include "shared/settings/rank.h"
#include "shared/settings/settings.h"
#include "shared/text/text.h"
#include <limits.h>

/* Whoever names a device or a directory wants no file beside it. */
static bool refuse_special(const char *path)
{
	struct stat status;

	if (sys_stat(path, 0, &status) != 0 || S_ISREG(status.st_mode))
		return false;
	complain("'", path, "' is not a regular file; not recording", NULL);
	return true;
}

/* Gives the descriptor back on success, since the next file to be read may need it. */
static int map(int fd, const char *path)
{
	int error = trace_file_mark(fd);

	if (!error && !(error = space_create(fd, path, &run.header)))
		trace_file_share(fd);
	return error;
}

static const char *map_in(const char *directory)
{
	char *name = directory && directory[0] == '/' ? memory_keep(PATH_MAX) : NULL;

	if (!name)
		return NULL;

	struct text text = text_over(name, PATH_MAX);
	const char *path = name;

	text_add(&text, directory);
	text_add(&text, RANK_TEMPORARY_NAME);

	int fd = text.overflowed ? -1 : trace_file_create_beside(&path);

	if (fd >= 0 && map(fd, path) != 0) {
		trace_file_discard(fd, path);
		return NULL;
	}
	return fd < 0 ? NULL : path;
}

static const char *map_temporary(char **envp)
{
	const char *directories[] = { settings_variable_value(envp, "TMPDIR"),
				      RANK_TEMPORARY_DIRECTORIES };
	const char *path = NULL;

	for (size_t i = 0; !path && i < sizeof(directories) / sizeof(*directories); i++)
		path = map_in(directories[i]);
	return path;
}

static bool give_up(const char *path, int error)
{
	complain_of_error("cannot write", path, error, "not recording");
	return false;
}

bool placement_begin(const char *wanted, char **envp, struct placement *placement)
{
	*placement = (struct placement){ .wanted = wanted, .path = wanted };
	if (refuse_special(wanted))
		return false;
	if (!space_is_allowed())
		return give_up(wanted, EFBIG);

	int fd = trace_file_create(&placement->path, &placement->obstacle);
	int error = fd < 0 ? fd : map(fd, placement->path);

	if (!error)
		return true;
	if (error == -ENODEV && (placement->working_path = map_temporary(envp))) {
		placement->placeholder = fd;
		return true;
	}
	if (fd >= 0)
		trace_file_discard(fd, placement->path);
	placement->error = -error;
	placement->path = map_temporary(envp);
	return placement->path || give_up(wanted, -error);
}

static void announce(const struct placement *placement)
{
	char cause[ERROR_TEXT_BYTES];
	struct text text = text_over(cause, sizeof(cause));

	text_add_error(&text, placement->error);
	if (placement->error)
		complain("cannot write '", placement->wanted, "': ", cause, "; recording to '",
			 placement->path, "'", NULL);
	else if (placement->obstacle)
		complain("'", placement->wanted, "' ", placement->obstacle, "; recording to '",
			 placement->path, "'", NULL);
}

bool placement_end(struct placement *placement, int error)
{
	if (placement->working_path) {
		if (!error)
			error = working_file_begin(placement->working_path, placement->path,
						   placement->placeholder);
		sys_close(placement->placeholder);
		if (error)
			sys(SYS_unlinkat, AT_FDCWD, placement->working_path, 0);
	}
	if (error) {
		sys(SYS_unlinkat, AT_FDCWD, placement->path, 0);
		return give_up(placement->path, -error);
	}
	announce(placement);
	return true;
}
