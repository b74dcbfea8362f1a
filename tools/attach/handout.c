#include "attach/handout.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#define ALL_SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)

static bool has_same(const struct target *target, const char *name)
{
	AUTO_FREE char *own_path = memory_format("/proc/self/%s", name);
	struct stat ours;
	struct stat theirs;

	return !stat(own_path, &ours) && !fstatat(target->directory, name, &theirs, 0) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/* Returns -1 with errno set. */
static int sealed_copy(int file, const char *name)
{
	int copy = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct stat status;
	bool is_sound = copy >= 0 && !fstat(file, &status);

	for (off_t offset = 0; is_sound && offset < status.st_size;)
		is_sound = sendfile(copy, file, &offset, status.st_size - offset) > 0;
	if (is_sound && !fcntl(copy, F_ADD_SEALS, ALL_SEALS))
		return copy;
	cleanup_descriptor(&copy);
	return -1;
}

struct error *handout_choose(const struct image *image, const int files[ATTACH_FILE_COUNT],
			     int given[ATTACH_FILE_COUNT])
{
	static const char *const names[ATTACH_FILE_COUNT] = {
		[ATTACH_LIBRARY] = "libtscprof.so",
		[ATTACH_MODULE] = "libtscprof-patch.so",
		[ATTACH_DECODER] = "libZydis.so",
	};
	static int copies[ATTACH_FILE_COUNT];
	bool sees_our_files = has_same(image->target, "ns/mnt") && has_same(image->target, "root");

	for (int file = 0; file < ATTACH_FILE_COUNT; file++) {
		/* A process that has the library only closes this one. */
		int source = file == ATTACH_LIBRARY && image->attachment ? ATTACH_MODULE : file;

		given[file] = files[source];
		if (sees_our_files || file == ATTACH_TRACE)
			continue;
		if (copies[source] <= 0 &&
		    (copies[source] = sealed_copy(files[source], names[source])) < 0)
			return error_from_errno(errno, "%s cannot be copied for it", names[source]);
		given[file] = copies[source];
	}
	return NULL;
}
