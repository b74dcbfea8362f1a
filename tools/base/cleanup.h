/* Scope guards: `AUTO_FREE char *text = ...;` is released on every way out of its block. */
#ifndef TSCPROF_TOOLS_BASE_CLEANUP_H
#define TSCPROF_TOOLS_BASE_CLEANUP_H

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CLEANUP(function) __attribute__((cleanup(function)))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

static inline void cleanup_memory(void *variable)
{
	free(*(void **)variable);
}

static inline void cleanup_descriptor(const int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
}

static inline void cleanup_stream(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}

#define AUTO_FREE CLEANUP(cleanup_memory)
#define AUTO_CLOSE CLEANUP(cleanup_descriptor)
#define AUTO_FCLOSE CLEANUP(cleanup_stream)

/* Moves a pointer out of its guard. */
#define TAKE(pointer)                                   \
	({                                              \
		__typeof__(pointer) taken_ = (pointer); \
		(pointer) = NULL;                       \
		taken_;                                 \
	})

#endif
