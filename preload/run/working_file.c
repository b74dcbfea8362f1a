#include "run/working_file.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/mapping.h"
#include "run/occupant.h"
#include "run/run.h"
#include "run/space.h"
#include "run/trace_file.h"
#include <limits.h>
#include <string.h>

static struct {
	const char *path;
	const char *destination;
} working;

/* The header comes last, so that a kill leaves a placeholder that still leads to everything. */
static int copy_to(int fd, bool is_final)
{
	struct trace_header *header = run.header;
	uint64_t bytes = space_used_bytes();
	int error = !space_catch_up() ? -ENOMEM : bytes > mapping_size_limit() ? -EFBIG : 0;

	if (error || (error = sys_write_at(fd, space_at(sizeof(*header)), bytes - sizeof(*header),
					   sizeof(*header))))
		return error;
	sys(SYS_ftruncate, fd, bytes);
	if (is_final)
		header->moved_to = (struct trace_text){ 0 };
	return sys_write_at(fd, header, sizeof(*header), 0);
}

void working_file_join(const char *path, const char *destination)
{
	if (run.header->moved_to.offset) {
		working.path = path;
		working.destination = destination;
	}
}

int working_file_begin(const char *path, const char *destination, int placeholder)
{
	/* The working file names itself, so that a copy leaves the placeholder's text in place. */
	char *text = space_add_text(&run.header->moved_to, strlen(path));

	if (!text)
		return -run.header->space_error;
	memcpy(text, path, strlen(path) + 1);
	working_file_join(path, destination);
	return copy_to(placeholder, false);
}

int working_file_follow(int fd, const char **path, int access)
{
	struct trace_text moved_to;
	uint64_t run_id;

	if (!sys_read_at(fd, &moved_to, sizeof(moved_to),
			 offsetof(struct trace_header, moved_to)) ||
	    !moved_to.offset || moved_to.bytes >= PATH_MAX ||
	    !sys_read_at(fd, &run_id, sizeof(run_id), offsetof(struct trace_header, run_id)))
		return -1;

	char *text = memory_keep(moved_to.bytes + 1);

	if (!text || !sys_read_at(fd, text, moved_to.bytes, moved_to.offset))
		return -1;
	if (path)
		*path = text;
	return trace_file_open_exactly(text, run_id, access);
}

int working_file_open_run(const char **path, uint64_t run_id, int access)
{
	int fd = trace_file_open(path, run_id, access);
	const char *destination = *path;
	int followed = fd < 0 ? -1 : working_file_follow(fd, path, access);

	if (*path == destination)
		return fd;
	sys_close(fd);
	return followed;
}

void working_file_discard_for(const char *trace_path)
{
	struct stat status;

	/* Somebody else's file could name any of our traces. */
	if (sys_stat(trace_path, AT_SYMLINK_NOFOLLOW, &status) != 0 ||
	    status.st_uid != sys(SYS_geteuid))
		return;

	int fd = sys_open(trace_path, O_RDONLY | CAUTIOUS_OPEN, 0);
	const char *path = NULL;
	int followed = fd < 0 ? -1 : working_file_follow(fd, &path, O_RDONLY);

	if (followed >= 0)
		trace_file_discard(followed, path);
	if (fd >= 0)
		sys_close(fd);
}

bool working_file_is_in_use(void)
{
	return working.path;
}

void working_file_deliver(void)
{

	const char *destination = working.destination;
	int fd = trace_file_open(&destination, run.header->run_id, O_RDWR);

	if (fd < 0)
		return;
	/* A fold in another thread would tear the copy. */
	run_pause_for_good();
	critical_drain();

	bool was_there = run.header->moved_to.offset;

	if (copy_to(fd, true) == 0 && was_there) {
		/* A child that was forked just now still has the mapping, and delivers it again. */
		space_widen();
		sys(SYS_unlinkat, AT_FDCWD, working.path, 0);
	}
	sys_close(fd);
}
