/*
 * The tables of arch/tables.S. They can be read from the start, but count against RLIMIT_DATA only
 * as they are opened for writing. Safe from any thread.
 */
#ifndef TSCPROF_BASE_TABLES_H
#define TSCPROF_BASE_TABLES_H

#include <stdbool.h>
#include <stddef.h>

/* Makes an entry writable for good. Returns false without memory. */
bool tables_open(const void *entry, size_t bytes);

/* We may soon be unable to open any more: does it now, as far as the limits allow. */
void tables_reserve(void);

#endif
