/* What the trace needs when a program ends in a way that we get to see. */
#ifndef TSCPROF_ENTRY_ENDING_H
#define TSCPROF_ENTRY_ENDING_H

#include "shared/format/trace_format.h"

/* Flushes and frees this process's rings; the run's last process also trims the file. */
void ending_record(enum trace_ending ending, int status);

#endif
