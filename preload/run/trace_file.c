#include "run/trace_file.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/occupant.h"
#include "shared/format/liveness.h"
#include "shared/format/trace_format.h"
#include "shared/format/working_name.h"
#include "shared/settings/rank.h"
#include "shared/text/text.h"
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statfs.h>

#define TRACE_MODE 0600
#define HEADER_WORD(field) (offsetof(struct trace_header, field) / WORD_BYTES)

static char *respell(const char *path, size_t kept_bytes, const char *suffix)
{
	size_t capacity = kept_bytes + strlen(suffix) + 1;
	char *other = memory_keep(capacity);

	if (other) {
		struct text text = text_over(other, capacity);

		text_add_bytes(&text, path, kept_bytes);
		text_add(&text, suffix);
	}
	return other;
}

static bool may_replace(const char *old)
{
	int fd;
	enum occupant occupant = occupant_identify(old, &fd);

	if (fd >= 0)
		sys_close(fd);
	return occupant == OCCUPANT_NONE || occupant == OCCUPANT_FINISHED_TRACE;
}

static bool rotate(const char *path, const char *old)
{
	/* ext4 writes a file out at once when it is renamed over another. */
	sys(SYS_unlinkat, AT_FDCWD, old, 0);
	return sys(SYS_renameat, AT_FDCWD, path, AT_FDCWD, old) == 0;
}

/* The umask may have taken bits away, and an empty file may have had more. */
static int make_private(int fd)
{
	if (fd >= 0)
		sys(SYS_fchmod, fd, TRACE_MODE);
	return fd;
}

static int create_new(const char *path)
{
	int fd = sys_open(path, O_RDWR | O_CREAT | O_EXCL, TRACE_MODE);

	if (fd >= 0 && !occupant_claim_new(fd, path)) {
		sys_close(fd);
		return -EEXIST;
	}
	return make_private(fd);
}

/* Returns a descriptor, or -errno. With -EEXIST, `obstacle` says what holds the name. */
static int take_name(const char *path, const char **obstacle)
{
	/* The older trace is looked at first, since there may be only one free descriptor. */
	const char *old = respell(path, strlen(path), LIVENESS_OLD_SUFFIX);
	bool may_rotate = old && may_replace(old);
	int fd;
	enum occupant occupant = occupant_identify(path, &fd);

	if (occupant == OCCUPANT_EMPTY_FILE)
		return make_private(fd);

	bool is_free = occupant == OCCUPANT_NONE ||
		       (occupant == OCCUPANT_FINISHED_TRACE && may_rotate && rotate(path, old));

	if (fd >= 0)
		sys_close(fd);
	if (occupant == OCCUPANT_FOREIGN)
		*obstacle = "is not a trace of ours";
	else if (occupant == OCCUPANT_FINISHED_TRACE && !is_free)
		*obstacle = "cannot be kept as " LIVENESS_OLD_SUFFIX;
	else if (occupant == OCCUPANT_UNTESTABLE)
		*obstacle = "may still be in use";
	else
		*obstacle = "is still being written";
	return is_free ? create_new(path) : -EEXIST;
}

static const char *other_path(const char *path, unsigned attempt)
{
	size_t capacity = strlen(path) + sizeof(".4294967295-4294967295");
	char *other = memory_keep(capacity);

	if (!other)
		return path;

	struct text text = text_over(other, capacity);

	rank_add_other_name(&text, path, sys_pid(), attempt);
	return other;
}

static int create_beside(const char **path, unsigned attempts)
{
	const char *wanted = *path;
	int fd = -EEXIST;

	for (unsigned attempt = 1; fd == -EEXIST && attempt <= attempts; attempt++)
		fd = create_new(*path = other_path(wanted, attempt));
	return fd;
}

int trace_file_create_beside(const char **path)
{
	return create_beside(path, RANK_OTHER_NAME_ATTEMPTS);
}

int trace_file_create(const char **path, const char **obstacle)
{
	int fd = take_name(*path, obstacle);

	if (fd == -EEXIST)
		return trace_file_create_beside(path);
	*obstacle = NULL;
	return fd;
}

/* Otherwise btrfs needs new space for each page that we rewrite, and without it raises SIGBUS. */
static void rewrite_in_place(int fd)
{
	struct statfs system = { 0 };
	int flags = 0;

	if (sys(SYS_fstatfs, fd, &system) != 0 || system.f_type != BTRFS_SUPER_MAGIC ||
	    sys(SYS_ioctl, fd, FS_IOC_GETFLAGS, &flags) != 0)
		return;
	flags = (flags & ~(FS_COMPR_FL | FS_NOCOMP_FL)) | FS_NOCOW_FL;
	sys(SYS_ioctl, fd, FS_IOC_SETFLAGS, &flags);
}

/* In a container every run may have the same pid, and each that is killed leaves a working file. */
#define WORKING_NAME_ATTEMPTS 100000

int trace_file_create_working(const char **path)
{
	*path = respell(*path, strlen(*path), WORKING_NAME_SUFFIX);

	int fd = *path ? create_beside(path, WORKING_NAME_ATTEMPTS) : -ENOMEM;

	if (fd >= 0)
		rewrite_in_place(fd);
	return fd;
}

int trace_file_mark(int fd)
{
	struct {
		char magic[TRACE_MAGIC_BYTES];
		uint32_t version;
		uint32_t header_bytes;
	} start = { .version = TRACE_VERSION, .header_bytes = sizeof(struct trace_header) };

	memcpy(start.magic, TRACE_MAGIC, TRACE_MAGIC_BYTES);
	return sys_write_at(fd, &start, sizeof(start), 0);
}

int trace_file_open_exactly(const char *path, enum trace_file_kind kind, uint64_t run_id,
			    int access)
{
	int fd = sys_open(path, access | CAUTIOUS_OPEN, 0);
	uint64_t start[offsetof(struct trace_header, space) / WORD_BYTES];

	if (fd < 0)
		return -1;
	if (sys_read_at(fd, start, sizeof(start), 0) && start[HEADER_WORD(run_id)] == run_id &&
	    !start[HEADER_WORD(moved_to)] == (kind == TRACE_FILE_WORKING))
		return fd;
	sys_close(fd);
	return -1;
}

int trace_file_open(const char **path, uint64_t run_id, int access)
{
	static const char *const suffixes[] = { "", LIVENESS_OLD_SUFFIX };
	const char *working = *path;
	size_t stem_bytes = working_name_stem_bytes(working);
	int fd = trace_file_open_exactly(working, TRACE_FILE_WORKING, run_id, access);

	for (size_t i = 0; fd < 0 && stem_bytes && i < sizeof(suffixes) / sizeof(*suffixes); i++)
		if ((*path = respell(working, stem_bytes, suffixes[i])))
			fd = trace_file_open_exactly(*path, TRACE_FILE_WORKING, run_id, access);
	return fd;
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
