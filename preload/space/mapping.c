#include "space/mapping.h"
#include "base/allowance.h"
#include "base/memory.h"
#include "base/sys.h"
#include "shared/text/text.h"
#include <limits.h>
#include <string.h>
#include <sys/resource.h>

#define FIRST_MAPPING_BYTES (2 << 20)
#define GROWTH_STEP_BYTES (1 << 20)

/* Farther from the libraries, a sanitizer could take the mapping for an intruder in its shadow. */
#define ROOM_TO_GROW_BYTES (8ULL << 30)

static struct {
	const char *path;
	dev_t device;
	ino_t inode;
	char *mapped_at;
	size_t mapped_bytes;
	uint64_t reserved_end; /* What we allocate below this has its disk blocks. */
} file;

/*
 * Threads keep pointers into the mapping, so it can never be unmapped and must grow in place. To
 * reserve addresses for that would count against RLIMIT_AS. Instead we ask for a place far below
 * the libraries, which the kernel hands out last.
 */
static long map_file(int fd, size_t bytes)
{
	uintptr_t above = file.mapped_at ? (uintptr_t)file.mapped_at : (uintptr_t)&file;
	uintptr_t room_bytes = ROOM_TO_GROW_BYTES + 2 * bytes;
	uintptr_t hint = above > 2 * room_bytes ? page_floor(above - room_bytes) : 0;

	return sys(SYS_mmap, hint, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

/* Read-ahead would fill the page cache with the file's unused end, at our first fault. */
static void adopt(long address, size_t bytes, char **base)
{
	sys(SYS_madvise, address, bytes, MADV_RANDOM);
	file.mapped_at = (char *)address;
	file.mapped_bytes = bytes;
	__atomic_store_n(base, (char *)address, __ATOMIC_RELEASE);
}

int mapping_open(int fd, const char *path, char **base)
{
	struct stat status;
	int error = sys_fstat(fd, &status);

	if (error)
		return error;
	if (!allowance_take(ALLOWANCE_ADDRESSES, FIRST_MAPPING_BYTES))
		return -ENOMEM;

	long address = map_file(fd, FIRST_MAPPING_BYTES);

	if (address < 0) {
		allowance_give_back(ALLOWANCE_ADDRESSES, FIRST_MAPPING_BYTES);
		return (int)address;
	}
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

static bool has_kept_its_name(void)
{
	struct stat status;

	return sys_stat(file.path, AT_SYMLINK_NOFOLLOW, &status) == 0 && is_our_file(&status);
}

/* The file or its directory may have been renamed, and the kernel knows what it is called now. */
static bool find_name(void)
{
	static char *renamed;
	char link[sizeof("/proc/self/map_files/ffffffffffffffff-ffffffffffffffff")];
	struct text text = text_over(link, sizeof(link));

	if (has_kept_its_name())
		return true;
	if (!renamed && !(renamed = memory_keep(PATH_MAX)))
		return false;
	text_add(&text, "/proc/self/map_files/");
	text_add_hex(&text, (uintptr_t)file.mapped_at);
	text_add(&text, "-");
	text_add_hex(&text, (uintptr_t)file.mapped_at + file.mapped_bytes);

	long bytes = sys(SYS_readlinkat, AT_FDCWD, link, renamed, PATH_MAX - 1);

	if (bytes <= 0)
		return false;
	renamed[bytes] = '\0';
	file.path = renamed;
	return has_kept_its_name();
}

const char *mapping_path(void)
{
	return find_name() ? file.path : NULL;
}

uint64_t mapping_inode(void)
{
	return file.inode;
}

static int open_by_name(void)
{
	int fd = sys_open(file.path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
	struct stat status;

	if (fd < 0)
		return fd;

	int error = sys_fstat(fd, &status);

	if (!error && is_our_file(&status))
		return fd;
	sys_close(fd);
	return error ? error : -ENOENT;
}

static int reopen(void)
{
	int fd = open_by_name();

	return fd == -ENOENT && find_name() ? open_by_name() : fd;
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

static int grow_in_place(size_t bytes)
{
	size_t added_bytes = bytes - file.mapped_bytes;

	if (!allowance_take(ALLOWANCE_ADDRESSES, added_bytes))
		return -ENOMEM;

	long address = sys(SYS_mremap, file.mapped_at, file.mapped_bytes, bytes, 0);

	if (address < 0) {
		allowance_give_back(ALLOWANCE_ADDRESSES, added_bytes);
		return (int)address;
	}
	file.mapped_bytes = bytes;
	return 0;
}

static int move_on(size_t bytes, char **base)
{
	if (!allowance_take(ALLOWANCE_ADDRESSES, bytes))
		return -ENOMEM;

	long address = map_again(*base, bytes);

	if (address < 0) {
		allowance_give_back(ALLOWANCE_ADDRESSES, bytes);
		return (int)address;
	}
	adopt(address, bytes, base);
	return 0;
}

int mapping_cover(uint64_t bytes, char **base)
{
	if (bytes <= file.mapped_bytes ||
	    grow_in_place(page_ceiling(bytes + GROWTH_STEP_BYTES)) == 0)
		return 0;
	/* Something is in the way. In case it always is, doubling keeps the old mappings few. */
	return move_on(page_ceiling(2 * bytes), base);
}

void mapping_close(void)
{
	if (sys(SYS_munmap, file.mapped_at, file.mapped_bytes) == 0)
		allowance_give_back(ALLOWANCE_ADDRESSES, file.mapped_bytes);
}

/* Before Linux 5.14. The kernel's own store into a page that it cannot back gives EFAULT. */
static long populate_by_writing(char *memory, size_t bytes)
{
	for (char *at = memory; at < memory + bytes; at = (char *)page_ceiling((uintptr_t)at + 1)) {
		long error = sys(SYS_clock_gettime, CLOCK_MONOTONIC, at);

		if (error)
			return error;
		memset(at, 0, sizeof(struct timespec));
	}
	return 0;
}

int mapping_populate(uint64_t offset, size_t bytes)
{
	uint64_t start = page_floor(offset);
	long error = sys(SYS_madvise, file.mapped_at + start, offset + bytes - start,
			 MADV_POPULATE_WRITE);

	if (error == -EINVAL || error == -ENOSYS || error == -SYS_DENIED)
		error = populate_by_writing(file.mapped_at + offset, bytes);
	if (error == -SYS_DENIED && offset + bytes <= file.reserved_end)
		return 0;
	return error == -EFAULT ? -ENOSPC : (int)error;
}

void mapping_reserve(uint64_t offset, size_t bytes)
{
	int fd = reopen();

	if (fd < 0)
		return;
	if (sys(SYS_fallocate, fd, FALLOC_FL_KEEP_SIZE, offset, bytes) == 0)
		file.reserved_end = offset + bytes;
	sys_close(fd);
}

int mapping_access_error(void)
{
	return (int)sys(SYS_faccessat, AT_FDCWD, file.path, R_OK | W_OK);
}

uint64_t mapping_size_limit(void)
{
	struct rlimit limit = { 0 };

	sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
	return limit.rlim_cur;
}

int mapping_resize_file(uint64_t bytes)
{
	int fd = reopen();

	if (fd == -EMFILE || fd == -ENFILE)
		return find_name() ? (int)sys(SYS_truncate, file.path, bytes) : -ENOENT;
	if (fd < 0)
		return fd;

	int error = (int)sys(SYS_ftruncate, fd, bytes);

	sys_close(fd);
	return error;
}
