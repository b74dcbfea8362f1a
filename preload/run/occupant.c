#include "run/occupant.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/annex.h"
#include "run/process.h"
#include "run/trace_file.h"
#include "shared/format/liveness.h"
#include "shared/format/reference.h"
#include "shared/text/text.h"
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statfs.h>

/* A trace without a process is one whose run is starting, or was killed as it did. */
#define START_UP_NS (10 * NS_PER_SECOND)

struct inspection {
	struct trace_header header;
	char working_path[PATH_MAX];
	char nearby_path[PATH_MAX];
};

/* Returns 0 or -errno. NFS grants this lock only on a descriptor that is open for writing. */
static int lock_exclusively(int *fd, const char *path)
{
	int error = (int)sys(SYS_flock, *fd, LOCK_EX | LOCK_NB);

	if (error != -EBADF)
		return error;
	sys_close(*fd);
	*fd = sys_open(path, O_RDWR | CAUTIOUS_OPEN, 0);
	return *fd < 0 ? *fd : (int)sys(SYS_flock, *fd, LOCK_EX | LOCK_NB);
}

static enum occupant occupant_of_refused_lock(int error)
{
	return error == -EWOULDBLOCK ? OCCUPANT_LIVE_TRACE : OCCUPANT_UNTESTABLE;
}

static bool mappings_keep_locks(int fd)
{
	struct statfs system = { 0 };

	return sys(SYS_fstatfs, fd, &system) == 0 && liveness_mappings_keep_locks(system.f_type);
}

/* For a trace whose lock is free, which does not prove everywhere that nobody maps it. */
static enum occupant identify_by_processes(int fd, const struct trace_header *header)
{
	struct trace_process process;

	for (uint64_t offset = header->last_process, steps = 0;
	     offset && steps < header->space >> 32 &&
	     sys_read_at(fd, &process, sizeof(process), offset);
	     offset = process.previous, steps++) {
		if (process_runs(header, &process))
			return OCCUPANT_LIVE_TRACE;
		if (process.ending == ENDING_NONE && !serial_is_vacant(process.tenancy.serial) &&
		    process.pid_namespace != sys_pid_namespace() && !mappings_keep_locks(fd))
			return OCCUPANT_UNTESTABLE;
	}
	return annex_any_is_mapped(fd, header) ? OCCUPANT_LIVE_TRACE : OCCUPANT_FINISHED_TRACE;
}

/* In a container or on another host, the directory of both files may have another path. */
static int open_working_file(int fd, const char *path, struct inspection *inspection,
			     const char **opened)
{
	const struct trace_header *header = &inspection->header;
	struct text nearby = text_over(inspection->nearby_path, PATH_MAX);

	if (header->moved_to.bytes >= PATH_MAX ||
	    !sys_read_at(fd, inspection->working_path, header->moved_to.bytes,
			 header->moved_to.offset) ||
	    inspection->working_path[0] != '/')
		return -1;
	text_add_bytes(&nearby, path, strrchr(path, '/') - path);
	text_add(&nearby, strrchr(inspection->working_path, '/'));

	int working = trace_file_open_exactly(*opened = nearby.chars, TRACE_FILE_WORKING,
					      header->run_id, O_RDONLY);

	return working >= 0 ? working
			    : trace_file_open_exactly(*opened = inspection->working_path,
						      TRACE_FILE_WORKING, header->run_id, O_RDONLY);
}

static enum occupant identify_placeholder(int fd, const char *path, struct inspection *inspection)
{
	struct trace_header *header = &inspection->header;
	const char *working_path = NULL;
	int working = open_working_file(fd, path, inspection, &working_path);

	if (working < 0)
		return identify_by_processes(fd, header);

	int error = lock_exclusively(&working, working_path);
	enum occupant occupant = OCCUPANT_UNTESTABLE;

	if (error)
		occupant = occupant_of_refused_lock(error);
	else if (sys_read_at(working, header, sizeof(*header), 0))
		occupant = identify_by_processes(working, header);
	if (working >= 0)
		sys_close(working);
	return occupant;
}

static enum occupant identify_contents(int fd, const char *path, const struct stat *status,
				       struct inspection *inspection)
{
	struct trace_header *header = &inspection->header;

	sys_read_at(fd, header, sizeof(*header), 0);
	if (memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_BYTES) != 0)
		return OCCUPANT_FOREIGN;
	if (header->version != TRACE_VERSION)
		return OCCUPANT_FINISHED_TRACE;
	/* The placeholder of an attached run is written before any process has joined. */
	if (!(header->first_process || header->flags & RUN_ATTACHED) || !header->run_id)
		return sys_clock_ns(CLOCK_REALTIME) - timespec_ns(status->st_mtim) < START_UP_NS
			       ? OCCUPANT_LIVE_TRACE
			       : OCCUPANT_FINISHED_TRACE;
	return header->moved_to.offset ? identify_placeholder(fd, path, inspection)
				       : identify_by_processes(fd, header);
}

static enum occupant identify_open(int fd, const char *path)
{
	struct stat opened;
	struct stat named;

	/* A run that starts at this very moment may also have moved the file since we opened it. */
	if (sys_fstat(fd, &opened) != 0 || sys_stat(path, AT_SYMLINK_NOFOLLOW, &named) != 0 ||
	    opened.st_ino != named.st_ino)
		return OCCUPANT_LIVE_TRACE;
	/* What mktemp leaves. With another owner or a second link, it could be a trap. */
	if (!opened.st_size)
		return opened.st_nlink == 1 && opened.st_uid == sys(SYS_geteuid)
			       ? OCCUPANT_EMPTY_FILE
			       : OCCUPANT_FOREIGN;

	struct inspection *inspection = memory_map(sizeof(*inspection));
	enum occupant occupant =
		inspection ? identify_contents(fd, path, &opened, inspection) : OCCUPANT_FOREIGN;

	memory_unmap(inspection, sizeof(*inspection));
	return occupant;
}

bool occupant_claim_new(int fd, const char *path)
{
	/* Where locks do not work, no other run takes an empty file. */
	return sys(SYS_flock, fd, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
	       identify_open(fd, path) != OCCUPANT_LIVE_TRACE;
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

	int error = lock_exclusively(fd, path);

	return error ? occupant_of_refused_lock(error) : identify_open(*fd, path);
}
