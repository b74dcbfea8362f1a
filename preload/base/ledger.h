/*
 * A list of all that the library has mapped, so that a detach can unmap it without asking each
 * module. It is kept only in a process that tscprof has attached to. Safe from any thread.
 */
#ifndef TSCPROF_BASE_LEDGER_H
#define TSCPROF_BASE_LEDGER_H

#include "shared/format/attachment.h"

extern struct attach_ledger *ledger __attribute__((visibility("hidden")));

/* Returns false without memory. */
bool ledger_begin(void);

/* Makes a system call, and notes what it maps or unmaps. */
long ledger_call(long number, long a, long b, long c, long d, long e, long f);

/* Unmaps it all, and the list too. No other thread may be in the library. */
void ledger_end(void);

#endif
