#include "run/working_file.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/occupant.h"
#include "run/run.h"
#include "run/trace_file.h"
#include "shared/format/working_name.h"
#include "shared/text/text.h"
#include "space/mapping.h"
#include "space/resizing.h"
#include "space/space.h"
#include <dirent.h>
#include <limits.h>
#include <stdio.h>

#define LISTING_BYTES (32 << 10)

/* The last process may be ending on a small stack. */
struct delivery {
	struct trace_files *files;
	char destination[PATH_MAX];
	char listing[LISTING_BYTES];
};

/* Until `moved_to` is cleared a placeholder leads to everything, so a kill loses nothing. */
static int copy_to(int fd, struct trace_text moved_to)
{
	const size_t field = offsetof(struct trace_header, moved_to);
	const size_t rest = field + sizeof(moved_to);
	uint64_t bytes = space_used_bytes();

	if (!space_catch_up())
		return -ENOMEM;
	if (bytes > mapping_size_limit())
		return -EFBIG;
	return sys_write_at(fd, space_at(rest), bytes - rest, rest)
		       ?: sys_write_at(fd, &moved_to, sizeof(moved_to), field)
		       ?: sys_write_at(fd, run.header, field, 0);
}

int working_file_begin(const struct placement *placement)
{
	struct trace_text moved_to;
	uint64_t offset = space_allocate(sizeof(struct trace_files));

	if (!offset || !space_store_text(&moved_to, placement->working_path))
		return -run.header->space_error;

	struct trace_files *files = space_at(offset);
	struct stat status;

	files->placeholder_inode = placement->inode;
	files->working_inode = mapping_inode();
	files->keeps_inode = placement->was_supplied;
	if (placement->works_elsewhere && !space_store_text(&files->name, placement->path))
		return -run.header->space_error;
	run.header->files = offset;

	int fd = sys_open(placement->path, O_RDWR | CAUTIOUS_OPEN, 0);

	if (fd < 0)
		return fd;
	/* On a full disk an empty placeholder will do, since the working file knows its inode. */
	if (sys_fstat(fd, &status) == 0 && status.st_ino == placement->inode &&
	    copy_to(fd, moved_to) != 0)
		sys(SYS_ftruncate, fd, 0);
	sys_close(fd);
	return 0;
}

/* What somebody else has written over the placeholder is theirs, and stays. */
static bool holds_placeholder(const struct delivery *delivery)
{
	struct stat status;

	if (sys_stat(delivery->destination, AT_SYMLINK_NOFOLLOW, &status) != 0 ||
	    !S_ISREG(status.st_mode))
		return false;
	if (!status.st_size)
		return status.st_ino == delivery->files->placeholder_inode;

	int fd = trace_file_open_exactly(delivery->destination, TRACE_FILE_PLACEHOLDER,
					 run.header->run_id, O_RDONLY);

	if (fd >= 0)
		sys_close(fd);
	return fd >= 0;
}

static const char *find_in_listing(struct delivery *delivery, int directory)
{
	for (long bytes;
	     (bytes = sys(SYS_getdents64, directory, delivery->listing, LISTING_BYTES)) > 0;)
		for (long at = 0; at < bytes;) {
			const struct dirent64 *entry = (const void *)(delivery->listing + at);

			if (entry->d_ino == delivery->files->placeholder_inode)
				return entry->d_name;
			at += entry->d_reclen;
		}
	return NULL;
}

/* A placeholder that has left the directory is not found, and goes on leading to us. */
static bool find_renamed_placeholder(struct delivery *delivery)
{
	char *name = strrchr(delivery->destination, '/') + 1;
	struct text text = text_over(name, delivery->destination + PATH_MAX - name);
	int directory = sys_open(delivery->destination, O_RDONLY | O_DIRECTORY, 0);

	if (directory < 0)
		return false;

	const char *found = find_in_listing(delivery, directory);

	sys_close(directory);
	if (!found)
		return false;
	text_add(&text, found);
	return holds_placeholder(delivery);
}

/* The directory may have been renamed, so the name comes from the working file's present one. */
static bool find_placeholder(struct delivery *delivery, const char *working_path)
{
	struct text text = text_over(delivery->destination, PATH_MAX);
	struct trace_text name = delivery->files->name;

	if (name.offset)
		text_add(&text, space_at(name.offset));
	else
		text_add_bytes(&text, working_path, working_name_stem_bytes(working_path));
	return text.length && (holds_placeholder(delivery) || find_renamed_placeholder(delivery));
}

/* ext4 writes a file out at once when it is renamed over another, but not when the two swap. */
static bool move(const char *from, const char *to)
{
	if (sys(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) != 0)
		return sys(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to) == 0;
	sys(SYS_unlinkat, AT_FDCWD, from, 0);
	return true;
}

/* For a placeholder that must stay, lies on another file system, or is a mount of its own. */
static void copy(const char *from, const char *to)
{
	int fd = sys_open(to, O_RDWR | CAUTIOUS_OPEN, 0);

	if (fd < 0)
		return;
	/* A fold in another thread would tear the copy. */
	run_pause_for_good();
	critical_drain();
	if (copy_to(fd, (struct trace_text){ 0 }) == 0)
		sys(SYS_unlinkat, AT_FDCWD, from, 0);
	sys_close(fd);
}

void working_file_deliver(void)
{
	struct delivery *delivery = memory_map(sizeof(*delivery));
	const char *uncopied = NULL;

	if (!delivery)
		return;
	delivery->files = space_at(run.header->files);
	lock_take(LOCK_SPACE);
	/* Two processes may each take themselves for the last, and must not both swap the files. */
	if (resizing_begin(run.header, true)) {
		const char *path = mapping_path();

		if (path && find_placeholder(delivery, path) &&
		    (delivery->files->keeps_inode || !move(path, delivery->destination)))
			uncopied = path;
		resizing_end(run.header);
	}
	lock_release(LOCK_SPACE);
	if (uncopied)
		copy(uncopied, delivery->destination);
	memory_unmap(delivery, sizeof(*delivery));
}
