/* Tells from a program's file whether the loader will preload into it. */
#ifndef TSCPROF_TOOLS_SYMBOLS_PROGRAM_CHECK_H
#define TSCPROF_TOOLS_SYMBOLS_PROGRAM_CHECK_H

#include "base/error.h"
#include <stdint.h>

/*
 * Follows `#!` lines. A file that cannot be judged passes, and is left to the kernel. For a program
 * that fails and could still be sampled, `run_flags` gets the bit of RUN_ONLY_SAMPLED that says
 * why.
 */
struct error *program_check(const char *path, const char *library, uint32_t *run_flags);

#endif
