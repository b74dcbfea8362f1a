/* Stand-ins for what the tests' programs use and an older glibc or gcc lacks. */
#ifndef OLDER_SYSTEMS_H
#define OLDER_SYSTEMS_H

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#endif

#if !__GLIBC_PREREQ(2, 34)
#define execveat(directory, path, argv, envp, flags) execve(path, argv, envp)

static inline pid_t _Fork(void)
{
	return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static inline void closefrom(int first)
{
	for (int fd = first, limit = getdtablesize(); fd < limit; fd++)
		close(fd);
}
#endif

#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ < 11
#define __builtin_thread_pointer() (*(void *const volatile __seg_fs *)0)
#endif

#endif
