/* The working file of the trace NAME is NAME.PID.work, or NAME.PID-2.work if that is taken. */
#ifndef TSCPROF_SHARED_FORMAT_WORKING_NAME_H
#define TSCPROF_SHARED_FORMAT_WORKING_NAME_H

#include <string.h>

#define WORKING_NAME_SUFFIX ".work"

/* Returns the length of NAME, or 0 if this is not a working file's path. */
static inline size_t working_name_stem_bytes(const char *path)
{
	const char *suffix = strrchr(path, '.');

	if (!suffix || strcmp(suffix, WORKING_NAME_SUFFIX) != 0)
		return 0;

	size_t pid_end = suffix - path;
	size_t pid_start = pid_end;

	while (pid_start && strchr("0123456789-", path[pid_start - 1]))
		pid_start--;
	return pid_start && pid_start < pid_end && path[pid_start - 1] == '.' ? pid_start - 1 : 0;
}

#endif
