/* Raw system calls, which leave errno alone and reach no wrapper. They return -errno on failure. */
#ifndef TSCPROF_BASE_SYS_H
#define TSCPROF_BASE_SYS_H

#include "arch/arch.h"
#include "shared/format/kernel.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

/* The error for a call that was not made, since the program's seccomp filter forbids it. */
#define SYS_DENIED EPERM

long sys_call(long number, long a, long b, long c, long d, long e, long f);

#define SYS_PAD_ARGUMENTS(number, a, b, c, d, e, f, ...) \
	sys_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define sys(...) SYS_PAD_ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define NS_PER_SECOND 1000000000ULL
#define NS_PER_MS 1000000ULL

/* 0 if we may not ask. */
static inline uint32_t sys_pid(void)
{
	long pid = sys(SYS_getpid);

	return pid < 0 ? 0 : pid;
}

/* Whether no process has this pid in our namespace, not even a zombie. */
static inline bool sys_pid_is_free(uint32_t pid)
{
	return (int32_t)pid > 0 && sys(SYS_kill, pid, 0) == -ESRCH;
}

static inline int sys_open(const char *path, int flags, mode_t mode)
{
	return (int)sys(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, mode);
}

static inline void sys_close(int fd)
{
	sys(SYS_close, fd);
}

/* These two move all of the bytes, or fail. */
bool sys_read_at(int fd, void *into, size_t bytes, uint64_t offset);
int sys_write_at(int fd, const void *from, size_t bytes, uint64_t offset);

static inline int sys_stat(const char *path, int flags, struct stat *status)
{
	*status = (struct stat){ 0 };
	return (int)sys(SYS_newfstatat, AT_FDCWD, path, status, flags);
}

static inline int sys_fstat(int fd, struct stat *status)
{
	*status = (struct stat){ 0 };
	return (int)sys(SYS_fstat, fd, status);
}

/* 0 if unknown. */
static inline uint64_t sys_pid_namespace(void)
{
	struct stat status;

	return sys_stat("/proc/self/ns/pid", 0, &status) == 0 ? status.st_ino : 0;
}

static inline uint64_t timespec_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline uint64_t sys_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	sys(SYS_clock_gettime, clock, &now);
	return timespec_ns(now);
}

/* nanosleep would make the kernel forget how to resume a sleep that an attach has interrupted. */
static inline void sys_sleep_ns(long ns)
{
	sys(SYS_futex, &(uint32_t){ 0 }, FUTEX_WAIT_PRIVATE, 0,
	    &(struct timespec){ .tv_nsec = ns });
}

#endif
