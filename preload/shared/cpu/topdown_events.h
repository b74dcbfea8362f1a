/*
 * The events from which each kind of CPU gives level 1 of the top-down method. Their names tell a
 * reader which method a trace used, whatever machine it runs on itself.
 */
#ifndef TSCPROF_SHARED_CPU_TOPDOWN_EVENTS_H
#define TSCPROF_SHARED_CPU_TOPDOWN_EVENTS_H

#include "shared/cpu/counter_event.h"
#include "shared/cpu/cpu_model.h"

/* What an event counts. A slot is the chance to issue one operation in one cycle. */
enum topdown_role {
	TOPDOWN_TOTAL,	   /* cycles, or slots */
	TOPDOWN_RETIRED,   /* slots whose operation retired */
	TOPDOWN_FRONT_END, /* slots for which no operation was delivered */
	TOPDOWN_BACK_END,  /* slots in which none could be accepted */
	TOPDOWN_ISSUED,	   /* slots that were used, for retired operations or not */
	TOPDOWN_RECOVERY,  /* cycles spent recovering from a wrong guess */
	TOPDOWN_DROPPED,   /* of the front end's slots, those that a wrong guess emptied */
	TOPDOWN_ROLE_COUNT
};

struct topdown_method {
	unsigned slots_per_total;
	struct counter_event events[TOPDOWN_ROLE_COUNT]; /* Those it does without have no name. */
};

#define TOPDOWN_METHOD_COUNT 6

extern const struct topdown_method topdown_methods[TOPDOWN_METHOD_COUNT];

/* NULL for a CPU that has no such events, or is not known to. */
const struct topdown_method *topdown_method_for(struct cpu_model cpu);

#endif
