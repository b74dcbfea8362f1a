/* The tools' side of shared/format/liveness.h. */
#ifndef TSCPROF_TOOLS_TRACE_RUNNING_H
#define TSCPROF_TOOLS_TRACE_RUNNING_H

#include "shared/format/liveness.h"
#include "trace/file.h"

bool process_is_running(const struct trace_header *header, const struct trace_process *process);
/*
 * Brings a running process's own CPU time up to date. Its reading then counts as later than any
 * event.
 */
void process_read_cpu_time(struct trace_process *process);
/* Brings its title up to date, which it may have changed just before it fell asleep. */
void process_read_title(const struct trace_file *file, struct trace_process *process);
/* For a thread of a running process. What cannot be tested counts as running. */
bool thread_has_exited(const struct trace_process *process, uint32_t tid);
bool run_has_running_process(struct trace_file *file, const struct trace_header *header);

/* Whether some run may be writing this very file. What cannot be tested counts as live. */
bool run_may_be_live(const char *path);
/* The same for an open file. If it is not live, it stays locked until it is closed. */
bool trace_file_may_be_live(struct trace_file *file);

/* Whether no process has this pid in our namespace, not even a zombie. */
bool process_id_is_free(uint32_t pid);

#endif
