/* Reads through pointers that the program passes to the kernel, which may be bad without harm. */
#ifndef TSCPROF_BASE_UNTRUSTED_H
#define TSCPROF_BASE_UNTRUSTED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum readability {
	MEMORY_READABLE,
	MEMORY_UNREADABLE,
	MEMORY_UNKNOWN, /* A seccomp filter forbids asking. */
};

/* Of the page around this address. The rest give the program the benefit of any doubt. */
enum readability untrusted_ask(uintptr_t address);

bool untrusted_is_readable(uintptr_t address, size_t bytes);

/* The same for an address that may be junk. Where the kernel cannot be asked, it is. */
bool untrusted_is_surely_readable(uintptr_t address, size_t bytes);

/* Copies what fits, and ends it with a NUL. Returns false where the kernel would give EFAULT. */
bool untrusted_copy_string(char *copy, uintptr_t address, size_t capacity);

/* Whether an array of strings, such as an environment, can be read up to its NULL. */
bool untrusted_are_strings(uintptr_t array);

#endif
