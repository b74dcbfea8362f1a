#include "run/placement.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/run.h"
#include "run/trace_file.h"
#include "shared/settings/rank.h"
#include "shared/settings/settings.h"
#include "shared/text/text.h"
#include "space/space.h"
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

#define TEMPORARY_DIRECTORIES(envp)                                                 \
	{                                                                           \
		settings_variable_value(envp, "TMPDIR"), RANK_TEMPORARY_DIRECTORIES \
	}

/* Returns NULL for a directory that will not do. */
static const char *temporary_path(const char *directory)
{
	char *name = directory && directory[0] == '/' ? memory_keep(PATH_MAX) : NULL;

	if (!name)
		return NULL;

	struct text text = text_over(name, PATH_MAX);

	text_add(&text, directory);
	text_add(&text, RANK_TEMPORARY_NAME);
	return text.overflowed ? NULL : name;
}

/* Returns 0 or -errno, which is -ENODEV if only this directory or its file system is at fault. */
static int map_beside(const char *path, struct placement *placement)
{
	int fd = trace_file_create_working(&path);

	if (fd < 0)
		return fd == -ENOSPC || fd == -EDQUOT ? fd : -ENODEV;

	int error = trace_file_mark(fd) ?: space_create(fd, path, &run.header);

	if (error) {
		trace_file_discard(fd, path);
		return error;
	}
	trace_file_share(fd);
	placement->working_path = path;
	return 0;
}

static int map_working_file(char **envp, struct placement *placement)
{
	const char *directories[] = TEMPORARY_DIRECTORIES(envp);
	int error = map_beside(placement->path, placement);

	placement->works_elsewhere = error == -ENODEV;
	if (!placement->works_elsewhere)
		return error;
	for (size_t i = 0; i < sizeof(directories) / sizeof(*directories); i++) {
		const char *path = temporary_path(directories[i]);

		if (path && map_beside(path, placement) == 0)
			return 0;
	}
	return error;
}

/* Takes the new placeholder or -errno. It is closed first, since one descriptor must be enough. */
static int settle(int fd, char **envp, struct placement *placement)
{
	struct stat status;

	if (fd < 0)
		return fd;

	int error = sys_fstat(fd, &status) ?: trace_file_mark(fd);

	sys_close(fd);
	placement->inode = status.st_ino;
	if (error || (error = map_working_file(envp, placement)))
		sys(SYS_unlinkat, AT_FDCWD, placement->path, 0);
	return error;
}

static bool settle_in_temporary(char **envp, struct placement *placement)
{
	const char *directories[] = TEMPORARY_DIRECTORIES(envp);

	for (size_t i = 0; i < sizeof(directories) / sizeof(*directories); i++)
		if ((placement->path = temporary_path(directories[i])) &&
		    settle(trace_file_create_beside(&placement->path), envp, placement) == 0)
			return true;
	return false;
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

	struct stat status;
	bool was_empty = sys_stat(wanted, 0, &status) == 0 && !status.st_size;
	int fd = trace_file_create(&placement->path, &placement->obstacle);

	placement->was_supplied = was_empty && placement->path == wanted;

	placement->error = -settle(fd, envp, placement);
	return !placement->error || settle_in_temporary(envp, placement) ||
	       give_up(wanted, placement->error);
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
	if (error) {
		sys(SYS_unlinkat, AT_FDCWD, placement->working_path, 0);
		sys(SYS_unlinkat, AT_FDCWD, placement->path, 0);
		return give_up(placement->path, -error);
	}
	announce(placement);
	return true;
}
