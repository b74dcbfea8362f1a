#include "export/stacks.h"
#include "load/load.h"

static const void *thread_of(const struct origin *origin)
{
	return origin->thread;
}

static const void *process_of(const struct origin *origin)
{
	return origin->process;
}

static const void *run_of(const struct origin *origin)
{
	return origin->process->run;
}

static char *name_thread(const struct profile *profile, const void *group)
{
	return export_thread_name_among(profile, group);
}

static char *name_process(const struct profile *profile, const void *group)
{
	return export_process_name(profile, group, true);
}

static char *name_run(const struct profile *profile, const void *group)
{
	(void)profile;
	return export_run_name(group);
}

/* Returns NULL if stacks cannot be grouped that way. */
static const struct tree_split *tree_split_for(const struct split *by, bool wants_sites)
{
	static const struct tree_split with_sites = { .wants_sites = true };
	static const struct {
		const struct split *by;
		struct tree_split split;
	} splits[] = {
		{ NULL, { 0 } },
		{ &split_by_thread, { .group_of = thread_of, .name_group = name_thread } },
		{ &split_by_process, { .group_of = process_of, .name_group = name_process } },
		{ &split_by_rank, { .group_of = run_of, .name_group = name_run } },
		{ &split_by_value, { .wants_values = true } },
	};

	for (size_t i = 0; i < COUNT_OF(splits); i++)
		if (splits[i].by == by)
			return !by && wants_sites ? &with_sites : &splits[i].split;
	return NULL;
}

struct error *stacks_options(const struct export_job *job, bool wants_sites,
			     struct profile_options *options)
{
	*options = (struct profile_options){
		.unit = job->options.unit,
		.is_raw = job->options.is_raw,
		.window = job->options.window,
		.wants_tree = true,
		.tree_split = tree_split_for(job->options.by.count ? job->options.by.of[0] : NULL,
					     wants_sites),
		.tree_selection = job->options.selection,
		.wants_tree_stacks = !wants_sites,
		.wants_lines = job->options.wants_lines,
	};

	if (!options->tree_split || job->options.by.count > 1)
		return error_create(
			"--by: stacks are grouped by one of thread, process, rank or arg");
	return NULL;
}

struct error *stacks_load(const struct export_job *job, bool wants_sites, struct profile **profile)
{
	struct profile_options options;

	return stacks_options(job, wants_sites, &options)
		       ?: profile_load(job->traces, job->trace_count, &options, profile);
}
