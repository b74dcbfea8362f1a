#include "run/occupant.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/process.h"
#include "run/working_file.h"
#include <string.h>
#include <sys/file.h>

/* A trace without a process is one whose run is starting, or was killed as it did. */
#define START_UP_NS (10 * NS_PER_SECOND)

/* Some file systems have no locks, and there the check of the run's processes must do. */
static bool lock_exclusively(int fd)
{
	return sys(SYS_flock, fd, LOCK_EX | LOCK_NB) != -EWOULDBLOCK;
}

/* On overlayfs a mapping keeps no lock alive, so ask after the run's processes too. */
static bool has_live_process(int fd, struct trace_header *header)
{
	struct trace_process process;

	if (!sys_read_at(fd, header, sizeof(*header), 0) || header->version != TRACE_VERSION)
		return false;
	for (uint64_t offset = header->last_process, steps = 0;
	     offset && steps < header->space >> 32 &&
	     sys_read_at(fd, &process, sizeof(process), offset);
	     offset = process.previous, steps++)
		if (process_runs(header, &process))
			return true;
	return false;
}

static bool is_live(int fd, const struct stat *status, struct trace_header *header)
{
	int working = working_file_follow(fd, NULL, O_RDONLY);
	bool has_process = has_live_process(working < 0 ? fd : working, header);

	if (working >= 0)
		sys_close(working);
	return has_process ||
	       (header->version == TRACE_VERSION && !header->first_process &&
		sys_clock_ns(CLOCK_REALTIME) - timespec_ns(status->st_mtim) < START_UP_NS);
}

static enum occupant identify_contents(int fd, const struct stat *status)
{
	struct trace_header *header = memory_map(sizeof(*header));
	enum occupant occupant = OCCUPANT_FOREIGN;

	if (header && sys_read_at(fd, header, TRACE_MAGIC_BYTES, 0) &&
	    memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_BYTES) == 0)
		occupant =
			is_live(fd, status, header) ? OCCUPANT_LIVE_TRACE : OCCUPANT_FINISHED_TRACE;
	memory_unmap(header, sizeof(*header));
	return occupant;
}

enum occupant occupant_identify_open(int fd, const char *path)
{
	struct stat opened;
	struct stat named;

	/* A run that starts at this very moment may also have moved the file since we opened it. */
	if (!lock_exclusively(fd) || sys_fstat(fd, &opened) != 0 ||
	    sys_stat(path, AT_SYMLINK_NOFOLLOW, &named) != 0 || opened.st_ino != named.st_ino)
		return OCCUPANT_LIVE_TRACE;
	if (opened.st_size)
		return identify_contents(fd, &opened);
	/* What mktemp leaves. With another owner or a second link, it could be a trap. */
	return opened.st_nlink == 1 && opened.st_uid == sys(SYS_geteuid) ? OCCUPANT_EMPTY_FILE
									 : OCCUPANT_FOREIGN;
}

enum occupant occupant_identify(const char *path, int *fd)
{
	struct stat status;

	*fd = -1;
	if (sys_stat(path, AT_SYMLINK_NOFOLLOW, &status) != 0)
		return OCCUPANT_NONE;
	if (!S_ISREG(status.st_mode))
		return OCCUPANT_FOREIGN;
	*fd = sys_open(path, (status.st_size ? O_RDONLY : O_RDWR) | CAUTIOUS_OPEN, 0);
	if (*fd < 0)
		return *fd == -ENOENT ? OCCUPANT_NONE : OCCUPANT_FOREIGN;
	return occupant_identify_open(*fd, path);
}
