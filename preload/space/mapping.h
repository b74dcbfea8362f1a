/* This process's shared mapping of the trace. Callers hold LOCK_SPACE. Errors are -errno. */
#ifndef TSCPROF_SPACE_MAPPING_H
#define TSCPROF_SPACE_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int mapping_open(int fd, const char *path, char **base);
/* Only for a run that could not begin. */
void mapping_close(void);

/* What the file is called now, or NULL if it has been deleted. */
const char *mapping_path(void);
uint64_t mapping_inode(void);

/*
 * Maps at least this much of the file. In the rare case that `base` moves, the old mapping stays.
 */
int mapping_cover(uint64_t bytes, char **base);

/* Gives new memory its disk blocks, so that a full disk is an error here and no SIGBUS later. */
int mapping_populate(uint64_t offset, size_t bytes);

/* The same in advance, from the first unused byte on, for when a sandbox forbids the above. */
void mapping_reserve(uint64_t offset, size_t bytes);

/* Why a program that this process started now could not open the file, or 0. */
int mapping_access_error(void);

/* Growing the file past this would raise SIGXFSZ. */
uint64_t mapping_size_limit(void);

int mapping_resize_file(uint64_t bytes);

#endif
