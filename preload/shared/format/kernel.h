/* Numbers of Linux's that the headers of 4.18 lack. A kernel that does not know one refuses it. */
#ifndef TSCPROF_SHARED_FORMAT_KERNEL_H
#define TSCPROF_SHARED_FORMAT_KERNEL_H

#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* New system calls have the same number on every CPU. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef SECCOMP_FILTER_FLAG_NEW_LISTENER
#define SECCOMP_FILTER_FLAG_NEW_LISTENER (1UL << 3)
#endif

#endif
