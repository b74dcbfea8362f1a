/* The files of /proc and /sys. */
#ifndef TSCPROF_TOOLS_BASE_SMALL_FILE_H
#define TSCPROF_TOOLS_BASE_SMALL_FILE_H

#include "base/cleanup.h"
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads what fits, and ends it with a NUL. On failure the text is left as it was. */
static inline bool small_file_read(const char *path, char *text, uint64_t capacity)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t bytes = descriptor < 0 ? -1 : read(descriptor, text, capacity - 1);

	if (bytes >= 0)
		text[bytes] = '\0';
	return bytes >= 0;
}

#endif
