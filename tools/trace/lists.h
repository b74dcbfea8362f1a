/* Where a trace's processes, logs and threads are. */
#ifndef TSCPROF_TOOLS_TRACE_LISTS_H
#define TSCPROF_TOOLS_TRACE_LISTS_H

#include "trace/trace.h"

typedef ARRAY(uint64_t) offset_array;

/*
 * Adds their offsets, newest first. Where a cut or damage has broken a list, that counts as damage
 * and the file is searched for the rest. Claims nothing. Before version 3, threads have no list.
 */
void lists_find(struct trace *trace, offset_array *logs, offset_array *threads);

struct listed_process {
	uint64_t reference;
	struct trace_process record;
};

typedef ARRAY(struct listed_process) listed_process_array;

/* Adds the processes, oldest first, as far as their list is whole. */
void lists_read_processes(struct trace_file *file, const struct trace_header *header,
			  listed_process_array *processes);

#endif
