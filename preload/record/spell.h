/*
 * A spell is the time in which a thread fills one segment. This asks the kernel what the scheduler
 * did to the calling thread meanwhile. Use it only inside a critical section.
 */
#ifndef TSCPROF_RECORD_SPELL_H
#define TSCPROF_RECORD_SPELL_H

#include <stdbool.h>
#include <stdint.h>

struct spell {
	/* Of the spell that ended last. Short times off the CPU are not looked into. */
	uint64_t cpu_ticks;
	uint64_t off_cpu_ticks;
	bool has_slept;
	bool was_preempted;

	/* The rest is spell.c's own. */
	uint64_t start_ticks;
	uint64_t start_cpu_ticks;
	uint64_t first_ticks;
	uint64_t sleeps;
	uint64_t preemptions;
	uint64_t waited_ns;
};

void spell_begin(struct spell *spell);

/* Also begins the next, and adds any wait for a CPU to the run's. */
void spell_end(struct spell *spell);

/* The same as the process ends, with the waits that followed sleeps as well. */
void spell_end_last(struct spell *spell);

/* The calling thread's CPU time. 0 if we may not ask. Safe anywhere. */
uint64_t spell_cpu_ticks(void);

#endif
