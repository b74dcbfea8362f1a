/* The threads of a running process and of its descendants, as /proc lists them. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_TASKS_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_TASKS_H

#include "base/array.h"

struct task {
	int pid;
	int tid;
};

typedef ARRAY(struct task) task_array;

/* Appends them, with each process's threads together. */
void tasks_list(int pid, task_array *tasks);

#endif
