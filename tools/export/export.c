#include "export/export.h"
#include "base/words.h"
#include "table/escape.h"
#include <fnmatch.h>
#include <string.h>

#define MAX_COMMAND_WIDTH 60

static const struct exporter *const exporters[] = {
	&exporter_chrome, &exporter_folded, &exporter_pprof, &exporter_callgrind, &exporter_html,
};

const struct exporter *exporter_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(exporters); i++)
		if (!strcasecmp(exporters[i]->name, name))
			return exporters[i];
	return NULL;
}

const struct exporter *exporter_for_file(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(exporters); i++)
		if (!fnmatch(exporters[i]->file_names, basename(path), FNM_EXTMATCH | FNM_CASEFOLD))
			return exporters[i];
	return NULL;
}

char *export_run_name(const struct run *run)
{
	if (run->rank >= 0)
		return memory_format("rank %d on %s", run->rank, run->host);
	return memory_format("%s on %s", run->path, run->host);
}

/* Viewers join stacks by name, so a later holder of an id must not read like the first. */
static void append_id(char **name, const char *kind, uint32_t id, uint32_t reuses)
{
	if (reuses)
		words_append(name, " (%s %u #%u)", kind, id, reuses + 1);
	else
		words_append(name, " (%s %u)", kind, id);
}

char *export_process_name(const struct profile *profile, const struct process *process, bool has_id)
{
	AUTO_FREE char *run = export_run_name(process->run);
	AUTO_FREE char *escaped = escape_for_terminal(process_title(process));
	AUTO_FREE char *command = escaped_shorten(escaped, MAX_COMMAND_WIDTH);
	bool names_run = profile->runs.count > 1 || process->run->rank >= 0;
	char *name = names_run ? memory_format("%s: %s", run, command) : TAKE(command);

	if (has_id)
		append_id(&name, "pid", process->pid, process->pid_reuses);
	return name;
}

char *export_thread_name(const struct thread *thread, bool has_id)
{
	char *name = memory_copy_string(*thread->name ? thread->name : "thread");

	if (has_id)
		append_id(&name, "tid", thread->tid, thread->tid_reuses);
	return name;
}

char *export_thread_name_among(const struct profile *profile, const struct thread *thread)
{
	AUTO_FREE char *run = export_run_name(thread->process->run);
	AUTO_FREE char *name = export_thread_name(thread, true);

	return profile->runs.count > 1 ? memory_format("%s: %s", run, name) : TAKE(name);
}
