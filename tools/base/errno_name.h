/* glibc has strerrorname_np() only from 2.32. Both CPUs number their errors alike. */
#ifndef TSCPROF_TOOLS_BASE_ERRNO_NAME_H
#define TSCPROF_TOOLS_BASE_ERRNO_NAME_H

/* Such as "ENOENT", or else "errno 999". The caller frees it. */
char *errno_name(int number);

#endif
