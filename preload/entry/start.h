/* The steps of start-up that an attach takes too. */
#ifndef TSCPROF_ENTRY_START_H
#define TSCPROF_ENTRY_START_H

#include <stdbool.h>
#include <stdint.h>

/* Registers the handlers of exit and fork, once for the life of the process. */
void start_watch_process(void);

/* Inside a critical section, once the run is open. Returns false without memory. */
bool start_recording(uintptr_t main_thread_pointer);

#endif
