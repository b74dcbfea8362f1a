/*
 * A timed function returns to a stub of ours. This finds the functions that would notice, because
 * they read their return address, or jump to one that does. It uses no decoder and no vector
 * register. The function's object must be known to be loaded.
 */
#ifndef TSCPROF_ELF_CALLER_READING_H
#define TSCPROF_ELF_CALLER_READING_H

#include "elf/object.h"

/* For a function that a slot leads to. */
bool function_reads_caller(const struct object *object, const char *name, uintptr_t address);

/*
 * For code that has itself been shown not to: whether a jump in [start, end) leads to such a
 * function.
 */
bool code_jumps_to_caller_reader(const struct object *object, uintptr_t start, uintptr_t end);

#endif
