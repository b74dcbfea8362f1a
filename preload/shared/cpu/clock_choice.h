/* Which clock TSCPROF_CLOCK=auto takes. The preload and `tscprof clocks` must agree. */
#ifndef TSCPROF_SHARED_CPU_CLOCK_CHOICE_H
#define TSCPROF_SHARED_CPU_CLOCK_CHOICE_H

#include <stdbool.h>

#define CLOCKSOURCE_PATH "/sys/devices/system/clocksource/clocksource0/current_clocksource"

struct clock_facts {
	const char *clocksource; /* the kernel's, without a newline; empty if unknown */
	bool is_invariant;	 /* The CPU says that its counter keeps one rate. */
};

struct clock_verdict {
	bool trusts_counter;
	const char *reason;
};

struct clock_verdict clock_judge(struct clock_facts facts);

#endif
