/* A function that can fail returns `struct error *`: NULL on success, else the caller's to free. */
#ifndef TSCPROF_TOOLS_BASE_ERROR_H
#define TSCPROF_TOOLS_BASE_ERROR_H

#include "base/cleanup.h"

/* The exit status for bad usage or unreadable input. */
#define EXIT_TROUBLE 2

struct error {
	char *message; /* one line, without the program's name; may quote untrusted text */
};

struct error *error_create(const char *format, ...) PRINTF_LIKE(1);

/* Ends the message with the words for an errno value. */
struct error *error_from_errno(int number, const char *format, ...) PRINTF_LIKE(2);

/* Accepts NULL. */
void error_destroy(struct error *error);

static inline void error_cleanup(struct error **error)
{
	error_destroy(*error);
}

#define AUTO_ERROR CLEANUP(error_cleanup)

#endif
