/*
 * The programs and libraries of running processes. Those of a container have other paths here, and
 * those that an upgrade has replaced have none, but /proc still leads to both. Any thread may call.
 */
#ifndef TSCPROF_TOOLS_SYMBOLS_MAPPED_FILES_H
#define TSCPROF_TOOLS_SYMBOLS_MAPPED_FILES_H

#include "base/array.h"
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A line of /proc/PID/maps. */
struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;
	bool is_code;
	const char *name; /* inside the line; without " (deleted)" */
};

struct mapping mapping_parse(char *line);

/* Returns a path that leads to the mapping's regular file, or NULL. The caller frees it. */
char *mapping_find_file(pid_t pid, const struct mapping *mapping);

/* Remembers the files whose code the process maps now. Adds their names to `names`, if given. */
void mapped_files_add(pid_t pid, string_array *names);

/*
 * Adds the paths that lead to remembered files of this name or, if `is_loose`, of one that may be
 * another version's. The strings last for good.
 */
void mapped_files_find(const char *name, bool is_loose, string_array *paths);

#endif
