/* The fields of /proc/PID/stat. */
#ifndef TSCPROF_SHARED_TEXT_PROC_STAT_H
#define TSCPROF_SHARED_TEXT_PROC_STAT_H

#include <stdint.h>

/* Numbered as in proc(5). */
enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_CHILDREN_FAULTS = 11,
	STAT_USER_TICKS = 14,
	STAT_SYSTEM_TICKS = 15,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
};

/* The state is given as its letter. Returns 0 if the text is NULL or lacks the field. */
uint64_t stat_number(const char *stat, enum stat_field field);

#endif
