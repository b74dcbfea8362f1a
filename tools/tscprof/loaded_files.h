/* The program and the libraries that it will start with, found without running any of their code.
 */
#ifndef TSCPROF_TOOLS_TSCPROF_LOADED_FILES_H
#define TSCPROF_TOOLS_TSCPROF_LOADED_FILES_H

#include "base/array.h"
#include "shared/select/pattern.h"
#include <sys/types.h>

/* A program that is yet to start, or else processes that are running. */
struct file_owners {
	const char *program;
	const pid_t *pids;
	size_t pid_count;
};

/*
 * Appends absolute paths, the program's first and the rest in the loader's order. A plugin that is
 * yet to be opened is among them only if a pattern names its file by a path, as `@./plugin.so`
 * does.
 */
void loaded_files_find(struct file_owners owners, const struct pattern_list *patterns,
		       string_array *paths);

#endif
