/* Raw system calls, which leave errno alone and reach no wrapper. They return -errno on failure. */
#ifndef TSCPROF_SYS_H
#define TSCPROF_SYS_H

#include "arch/arch.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#define SYS_PAD_ARGUMENTS(number, a, b, c, d, e, f, ...) \
	arch_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define sys(...) SYS_PAD_ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define NS_PER_SECOND 1000000000ULL
#define NS_PER_MS 1000000ULL

static inline uint32_t sys_pid(void)
{
	return sys(SYS_getpid);
}

static inline int sys_open(const char *path, int flags, mode_t mode)
{
	return (int)sys(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, mode);
}

static inline void sys_close(int fd)
{
	sys(SYS_close, fd);
}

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

static inline void sys_sleep_ns(long ns)
{
	sys(SYS_nanosleep, &(struct timespec){ .tv_nsec = ns });
}

#endif
