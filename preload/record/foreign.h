/*
 * A thread is foreign if glibc did not set up its thread pointer. Our thread-local variables are
 * then zeros, someone else's data or unmapped, so its calls are counted and nothing more is done.
 *
 * Zeros cost nothing to notice. The rest takes a look at the register, which the probes make only
 * while the process is wary: from when a hook sees such a thread coming.
 */
#ifndef TSCPROF_RECORD_FOREIGN_H
#define TSCPROF_RECORD_FOREIGN_H

#include "record/recorder.h"
#include "record/wrapper.h"

extern uint32_t foreign_expected __attribute__((visibility("hidden")));

void foreign_init(void);

/* Before a thread pointer is set. The second may follow once no thread here can have it. */
void foreign_expect(void);
void foreign_stop_expecting(void);

bool foreign_look_at_caller(void);

/* Every way into the library asks this before it touches a thread-local variable. */
static inline bool foreign_is_caller(void)
{
	bool is_wary = !ARCH_THREAD_POINTER_IS_ANNOUNCED ||
		       __builtin_expect(__atomic_load_n(&foreign_expected, __ATOMIC_RELAXED), 0);

	return is_wary ? foreign_look_at_caller()
		       : !__atomic_load_n(&current_recorder, __ATOMIC_RELAXED);
}

/* Counts a foreign thread's call, under its function if the trace knows that already. */
void foreign_count_call(const struct definition *definition);

#endif
