#include "run/trace_file.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/process.h"
#include "shared/text.h"
#include "shared/trace_format.h"
#include <string.h>
#include <sys/file.h>

#define TRACE_MODE 0600
#define OLD_SUFFIX ".old"
#define OTHER_NAME_ATTEMPTS 100
/* Never blocks on a FIFO, and never follows a link that somebody planted. */
#define OPEN_FLAGS (O_NOFOLLOW | O_NONBLOCK)

enum occupant {
	OCCUPANT_NONE,
	OCCUPANT_EMPTY_FILE,
	OCCUPANT_FINISHED_TRACE,
	OCCUPANT_LIVE_TRACE,
	OCCUPANT_FOREIGN,
};

static bool read_at(int fd, void *into, size_t bytes, uint64_t offset)
{
	return sys(SYS_pread64, fd, into, bytes, offset) == (long)bytes;
}

/* Some file systems have no locks, and there the check of the run's processes must do. */
static bool lock_exclusively(int fd)
{
	return sys(SYS_flock, fd, LOCK_EX | LOCK_NB) != -EWOULDBLOCK;
}

/* On overlayfs a mapping keeps no lock alive, so ask after the run's processes too. */
static bool has_live_process(int fd, const struct trace_header *header)
{
	struct trace_process process;

	for (uint64_t offset = header->last_process, steps = 0;
	     offset && steps < header->space >> 32 &&
	     read_at(fd, &process, sizeof(process), offset);
	     offset = process.previous, steps++)
		if (process_runs(header, &process))
			return true;
	return false;
}

static enum occupant identify_contents(int fd)
{
	struct trace_header *header = memory_map(sizeof(*header));
	enum occupant occupant = OCCUPANT_FOREIGN;

	if (header && read_at(fd, header, TRACE_MAGIC_BYTES, 0) &&
	    memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_BYTES) == 0) {
		bool is_live = read_at(fd, header, sizeof(*header), 0) &&
			       header->version == TRACE_VERSION && has_live_process(fd, header);

		occupant = is_live ? OCCUPANT_LIVE_TRACE : OCCUPANT_FINISHED_TRACE;
	}
	memory_unmap(header, sizeof(*header));
	return occupant;
}

static enum occupant identify_open(int fd, const char *path)
{
	struct stat opened;
	struct stat named;

	/* A run that starts at this very moment may also have moved the file since we opened it. */
	if (!lock_exclusively(fd) || sys_fstat(fd, &opened) != 0 ||
	    sys_stat(path, AT_SYMLINK_NOFOLLOW, &named) != 0 || opened.st_ino != named.st_ino)
		return OCCUPANT_LIVE_TRACE;
	if (opened.st_size)
		return identify_contents(fd);
	/* What mktemp leaves. With another owner or a second link, it could be a trap. */
	return opened.st_nlink == 1 && opened.st_uid == sys(SYS_geteuid) ? OCCUPANT_EMPTY_FILE
									 : OCCUPANT_FOREIGN;
}

/* Leaves `fd` open and locked, or negative. */
static enum occupant identify(const char *path, int *fd)
{
	struct stat status;

	*fd = -1;
	if (sys_stat(path, AT_SYMLINK_NOFOLLOW, &status) != 0)
		return OCCUPANT_NONE;
	if (!S_ISREG(status.st_mode))
		return OCCUPANT_FOREIGN;
	*fd = sys_open(path, (status.st_size ? O_RDONLY : O_RDWR) | OPEN_FLAGS, 0);
	if (*fd < 0)
		return *fd == -ENOENT ? OCCUPANT_NONE : OCCUPANT_FOREIGN;
	return identify_open(*fd, path);
}

static char *old_path_of(const char *path)
{
	size_t capacity = strlen(path) + sizeof(OLD_SUFFIX);
	char *old = memory_keep(capacity);

	if (old) {
		struct text text = text_over(old, capacity);

		text_add(&text, path);
		text_add(&text, OLD_SUFFIX);
	}
	return old;
}

static bool keep_as_old(const char *path)
{
	const char *old = old_path_of(path);
	int fd = -1;
	enum occupant occupant = old ? identify(old, &fd) : OCCUPANT_FOREIGN;

	if (fd >= 0)
		sys_close(fd);
	/* ext4 writes a file out at once when it is renamed over another. */
	if (occupant == OCCUPANT_FINISHED_TRACE)
		sys(SYS_unlinkat, AT_FDCWD, old, 0);
	return (occupant == OCCUPANT_NONE || occupant == OCCUPANT_FINISHED_TRACE) &&
	       sys(SYS_renameat, AT_FDCWD, path, AT_FDCWD, old) == 0;
}

static int create_new(const char *path)
{
	int fd = sys_open(path, O_RDWR | O_CREAT | O_EXCL, TRACE_MODE);

	/* Another run may have found the file empty, and taken it first. */
	if (fd >= 0 && identify_open(fd, path) == OCCUPANT_LIVE_TRACE) {
		sys_close(fd);
		return -EEXIST;
	}
	return fd;
}

/* Returns a descriptor, or -errno. With -EEXIST, `obstacle` says what holds the name. */
static int take_name(const char *path, const char **obstacle)
{
	int fd;
	enum occupant occupant = identify(path, &fd);

	if (occupant == OCCUPANT_EMPTY_FILE)
		return fd;

	bool is_free = occupant == OCCUPANT_NONE ||
		       (occupant == OCCUPANT_FINISHED_TRACE && keep_as_old(path));

	if (fd >= 0)
		sys_close(fd);
	if (occupant == OCCUPANT_FOREIGN)
		*obstacle = "' is not a trace of ours";
	else if (occupant == OCCUPANT_FINISHED_TRACE && !is_free)
		*obstacle = "' cannot be kept as " OLD_SUFFIX;
	else
		*obstacle = "' is still being written";
	return is_free ? create_new(path) : -EEXIST;
}

/* trace.bin becomes trace.PID.bin, and then trace.PID-2.bin. */
static const char *other_path(const char *path, unsigned attempt)
{
	const char *name = strrchr(path, '/') + 1;
	const char *dot = strrchr(name, '.');
	const char *extension = dot && dot != name ? dot : name + strlen(name);
	size_t capacity = strlen(path) + sizeof(".4294967295-4294967295");
	char *other = memory_keep(capacity);

	if (!other)
		return path;

	struct text text = text_over(other, capacity);

	text_add_bytes(&text, path, extension - path);
	text_add(&text, ".");
	text_add_decimal(&text, sys_pid());
	if (attempt > 1) {
		text_add(&text, "-");
		text_add_decimal(&text, attempt);
	}
	text_add(&text, extension);
	return other;
}

/* Whoever names a device or a directory wants no file beside it. */
static bool refuse_special(const char *path)
{
	struct stat status;

	if (sys_stat(path, 0, &status) != 0 || S_ISREG(status.st_mode))
		return false;
	complain("'", path, "' is not a regular file; not recording", NULL);
	return true;
}

int trace_file_create(const char **path)
{
	const char *wanted = *path;
	const char *obstacle = NULL;

	if (refuse_special(wanted))
		return -1;

	int fd = take_name(wanted, &obstacle);

	for (unsigned attempt = 1; fd == -EEXIST && attempt <= OTHER_NAME_ATTEMPTS; attempt++)
		fd = create_new(*path = other_path(wanted, attempt));
	if (fd < 0) {
		complain_of_error("cannot create", *path, -fd, "not recording");
		return -1;
	}
	if (*path != wanted)
		complain("'", wanted, obstacle, "; recording to '", *path, "'", NULL);
	/* The umask may have taken bits away, and an empty file may have had more. */
	sys(SYS_fchmod, fd, TRACE_MODE);
	return fd;
}

static int open_if_run(const char *path, uint64_t run_id)
{
	int fd = path ? sys_open(path, O_RDWR | OPEN_FLAGS, 0) : -1;
	uint64_t found;

	if (fd < 0)
		return -1;
	if (read_at(fd, &found, sizeof(found), offsetof(struct trace_header, run_id)) &&
	    found == run_id)
		return fd;
	sys_close(fd);
	return -1;
}

int trace_file_open(const char **path, uint64_t run_id)
{
	int fd = open_if_run(*path, run_id);

	return fd >= 0 ? fd : open_if_run(*path = old_path_of(*path), run_id);
}

void trace_file_share(int fd)
{
	sys(SYS_flock, fd, LOCK_SH | LOCK_NB);
	sys_close(fd);
}

void trace_file_discard(int fd, const char *path)
{
	sys(SYS_unlinkat, AT_FDCWD, path, 0);
	sys_close(fd);
}
