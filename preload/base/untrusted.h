/* Reads through pointers that the program passes to the kernel, which may be bad without harm. */
#ifndef TSCPROF_BASE_UNTRUSTED_H
#define TSCPROF_BASE_UNTRUSTED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool untrusted_is_readable(uintptr_t address, size_t bytes);

/* Copies what fits, and ends it with a NUL. Returns false where the kernel would give EFAULT. */
bool untrusted_copy_string(char *copy, uintptr_t address, size_t capacity);

/* Whether an array of strings, such as an environment, can be read up to its NULL. */
bool untrusted_are_strings(uintptr_t array);

#endif
