#include "annotate/sampler/tasks.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include <dirent.h>

static void add_threads(int pid, task_array *tasks)
{
	AUTO_FREE char *path = memory_format("/proc/%d/task", pid);
	DIR *directory = opendir(path);

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.')
			ARRAY_ADD(tasks,
				  (struct task){ pid, (int)strtol(entry->d_name, NULL, 10) });
	closedir(directory);
}

static void add_children(struct task parent, task_array *tasks)
{
	AUTO_FREE char *path = memory_format("/proc/%d/task/%d/children", parent.pid, parent.tid);
	AUTO_FCLOSE FILE *children = fopen(path, "re");
	AUTO_FREE char *word = NULL;

	for (size_t capacity = 0; children && getdelim(&word, &capacity, ' ', children) > 0;)
		add_threads((int)strtol(word, NULL, 10), tasks);
}

void tasks_list(int pid, task_array *tasks)
{
	size_t next = tasks->count;

	add_threads(pid, tasks);
	while (next < tasks->count)
		add_children(tasks->items[next++], tasks);
}
