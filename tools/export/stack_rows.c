#include "export/stack_rows.h"

static struct part part_in(const struct origin *origin, const void *group)
{
	return (struct part){ .subject = origin->enclosing, .kind = (uintptr_t)group };
}

static struct part plain_part(const struct origin *origin)
{
	return part_in(origin, NULL);
}

static struct part site_part(const struct origin *origin)
{
	return (struct part){ .subject = origin->enclosing, .number = (intptr_t)origin->site };
}

static struct part thread_part(const struct origin *origin)
{
	return part_in(origin, origin->thread);
}

static struct part process_part(const struct origin *origin)
{
	return part_in(origin, origin->process);
}

static struct part run_part(const struct origin *origin)
{
	return part_in(origin, origin->process->run);
}

static char *name_thread(const struct profile *profile, const void *group)
{
	const struct thread *thread = group;
	AUTO_FREE char *run = export_run_name(thread->process->run);
	AUTO_FREE char *name = export_thread_name(thread, true);

	return profile->runs.count > 1 ? memory_format("%s: %s", run, name) : TAKE(name);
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

const struct stack_split *stack_split_for(const struct split *by, bool wants_sites)
{
	static const struct stack_split with_sites = { .split.part_of = site_part };
	static const struct stack_split splits[] = {
		{ NULL, { .part_of = plain_part }, NULL },
		{ &split_by_thread, { .part_of = thread_part }, name_thread },
		{ &split_by_process, { .part_of = process_part }, name_process },
		{ &split_by_rank, { .part_of = run_part }, name_run },
	};

	for (size_t i = 0; i < COUNT_OF(splits); i++)
		if (splits[i].by == by)
			return !by && wants_sites ? &with_sites : &splits[i];
	return NULL;
}

const struct site *stack_row_site(const struct row *row)
{
	return (const struct site *)(intptr_t)row->part.number;
}

double stack_row_inclusive(const struct row *row, size_t quantity)
{
	const struct figures *figures = &row->figures;

	if (quantity == QUANTITY_TIME)
		return figures->sum;
	return figures->counters ? figures->counters->events[quantity - QUANTITY_FIRST_EVENT].sum
				 : 0;
}
