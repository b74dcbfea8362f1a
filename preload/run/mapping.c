#include "run/mapping.h"
#include "base/memory.h"
#include "base/sys.h"
#include <string.h>
#include <sys/resource.h>

#define FIRST_MAPPING_BYTES (2 << 20)

static struct {
	const char *path;
	dev_t device;
	ino_t inode;
	size_t mapped_bytes;
} file;

static long map_file(int fd, size_t bytes)
{
	return sys(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

/* Read-ahead would fill the page cache with the file's unused end, at our first fault. */
static void adopt(long address, size_t bytes, char **base)
{
	sys(SYS_madvise, address, bytes, MADV_RANDOM);
	file.mapped_bytes = bytes;
	__atomic_store_n(base, (char *)address, __ATOMIC_RELEASE);
}

int mapping_open(int fd, const char *path, char **base)
{
	struct stat status;
	int error = sys_fstat(fd, &status);
	long address = error ? error : map_file(fd, FIRST_MAPPING_BYTES);

	if (address < 0)
		return (int)address;
	file.path = path;
	file.device = status.st_dev;
	file.inode = status.st_ino;
	adopt(address, FIRST_MAPPING_BYTES, base);
	return 0;
}

static bool is_our_file(const struct stat *status)
{
	return status->st_dev == file.device && status->st_ino == file.inode;
}

static int reopen(void)
{
	int fd = sys_open(file.path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
	struct stat status;

	if (fd < 0 || (sys_fstat(fd, &status) == 0 && is_our_file(&status)))
		return fd;
	sys_close(fd);
	return -ENOENT;
}

static long map_again(char *base, size_t bytes)
{
	int fd = reopen();

	/* With an old size of 0, mremap makes a second mapping, and needs no access to the file. */
	if (fd < 0)
		return sys(SYS_mremap, base, 0, bytes, MREMAP_MAYMOVE);

	long address = map_file(fd, bytes);

	sys_close(fd);
	return address;
}

int mapping_cover(uint64_t bytes, char **base)
{
	if (bytes <= file.mapped_bytes)
		return 0;

	size_t larger = page_ceiling(2 * bytes);
	long address = map_again(*base, larger);

	if (address < 0)
		return (int)address;
	adopt(address, larger, base);
	return 0;
}

/* Before Linux 5.14. The kernel's own store into a page that it cannot back gives EFAULT. */
static int populate_by_writing(char *memory, size_t bytes)
{
	for (char *at = memory; at < memory + bytes; at = (char *)page_ceiling((uintptr_t)at + 1)) {
		if (sys(SYS_clock_gettime, CLOCK_MONOTONIC, at) != 0)
			return -ENOSPC;
		memset(at, 0, sizeof(struct timespec));
	}
	return 0;
}

int mapping_populate(char *memory, size_t bytes)
{
	uintptr_t start = page_floor((uintptr_t)memory);
	long error =
		sys(SYS_madvise, start, (uintptr_t)memory + bytes - start, MADV_POPULATE_WRITE);

	if (error == -EINVAL)
		return populate_by_writing(memory, bytes);
	return error == -EFAULT ? -ENOSPC : (int)error;
}

uint64_t mapping_size_limit(void)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
	return limit.rlim_cur;
}

int mapping_resize_file(uint64_t bytes)
{
	int fd = reopen();
	struct stat status;

	if (fd == -EMFILE || fd == -ENFILE) {
		if (sys_stat(file.path, AT_SYMLINK_NOFOLLOW, &status) != 0 || !is_our_file(&status))
			return -ENOENT;
		return (int)sys(SYS_truncate, file.path, bytes);
	}
	if (fd < 0)
		return fd;

	int error = (int)sys(SYS_ftruncate, fd, bytes);

	sys_close(fd);
	return error;
}
