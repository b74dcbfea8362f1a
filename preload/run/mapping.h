/* This process's shared mapping of the trace. Callers hold LOCK_SPACE. Errors are -errno. */
#ifndef TSCPROF_MAPPING_H
#define TSCPROF_MAPPING_H

#include <stddef.h>
#include <stdint.h>

int mapping_open(int fd, const char *path, char **base);

/* Maps at least this much of the file. If `base` moves, the earlier mapping stays as well. */
int mapping_cover(uint64_t bytes, char **base);

/* Gives new memory its disk blocks, so that a full disk is an error here and no SIGBUS later. */
int mapping_populate(char *memory, size_t bytes);

/* Growing the file past this would raise SIGXFSZ. */
uint64_t mapping_size_limit(void);

int mapping_resize_file(uint64_t bytes);

#endif
