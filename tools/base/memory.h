/* Allocation that never returns NULL: without memory the tool says so and exits. Use free(). */
#ifndef TSCPROF_TOOLS_BASE_MEMORY_H
#define TSCPROF_TOOLS_BASE_MEMORY_H

#include "base/cleanup.h"
#include <stdarg.h>
#include <stddef.h>

#define NEVER_NULL __attribute__((returns_nonnull))

_Noreturn void memory_exhausted(void);

/* For the result of a library's allocation. */
NEVER_NULL void *memory_check(void *memory);

NEVER_NULL void *memory_zeroed(size_t count, size_t item_bytes);
NEVER_NULL void *memory_resize(void *memory, size_t count, size_t item_bytes);
NEVER_NULL char *memory_copy_string(const char *string);

/* Copies up to a NUL or the limit, whichever comes first, and adds a NUL. */
NEVER_NULL char *memory_copy_prefix(const char *string, size_t limit);

NEVER_NULL char *memory_format(const char *format, ...) PRINTF_LIKE(1);
NEVER_NULL char *memory_vformat(const char *format, va_list arguments)
	__attribute__((format(printf, 1, 0)));

#endif
