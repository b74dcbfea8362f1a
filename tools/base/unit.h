/* What durations are measured in. */
#ifndef TSCPROF_TOOLS_BASE_UNIT_H
#define TSCPROF_TOOLS_BASE_UNIT_H

enum unit {
	UNIT_CYCLES,
	UNIT_NS,
	UNIT_TICKS,
	UNIT_COUNT
};

extern const char *const unit_names[UNIT_COUNT];

#endif
