/* A summary is a process or thread record that stands for many which have ended. */
#ifndef TSCPROF_SHARED_FORMAT_SUMMARY_H
#define TSCPROF_SHARED_FORMAT_SUMMARY_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

static inline bool process_is_summary(const struct trace_process *process)
{
	return process->ending == ENDING_MERGED;
}

static inline bool thread_is_summary(const struct trace_thread *thread)
{
	return thread->record.flags & THREAD_IS_SUMMARY;
}

#endif
