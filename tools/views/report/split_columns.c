/* The values of --by, and the columns that name each part of a function's calls. */
#include "shared/format/summary.h"
#include "views/report/row_columns.h"

#define PLACE(member) .argument = offsetof(struct place, member)

static struct datum place_text(const struct row_cell *cell)
{
	const char *place = cell->part->subject;

	return datum_text(place ? *(const char *const *)(place + cell->argument) : NULL);
}

static struct datum place_line(const struct row_cell *cell)
{
	const struct place *place = cell->part->subject;

	return place && place->line ? datum_count(place->line) : DATUM_NULL;
}

static struct datum thread_id(const struct row_cell *cell)
{
	const struct thread *thread = cell->part->subject;

	return thread && !thread->is_summary ? datum_count(thread->tid) : DATUM_NULL;
}

static struct datum merged_threads(const struct row_cell *cell)
{
	const struct thread *thread = cell->part->subject;

	return thread && thread->is_summary ? datum_count(thread->merged.count) : DATUM_NULL;
}

static struct datum thread_name(const struct row_cell *cell)
{
	const struct thread *thread = cell->part->subject;

	return datum_text(thread && *thread->name ? thread->name : NULL);
}

static const struct process *process_of(const struct row_cell *cell)
{
	const void *subject = cell->part->subject;

	if (subject &&
	    cell->profile->options.by.of[cell->part - cell->row->parts.of] == &split_by_thread)
		return ((const struct thread *)subject)->process;
	return subject;
}

static struct datum process_id(const struct row_cell *cell)
{
	const struct process *process = process_of(cell);

	return process && !process_is_summary(&process->record) ? datum_count(process->pid)
								: DATUM_NULL;
}

static struct datum merged_processes(const struct row_cell *cell)
{
	const struct process *process = process_of(cell);

	return process && process_is_summary(&process->record)
		       ? datum_count(process->record.merged.count)
		       : DATUM_NULL;
}

static struct datum command(const struct row_cell *cell)
{
	return datum_text(process_of(cell) ? process_title(process_of(cell)) : NULL);
}

static struct datum started_as(const struct row_cell *cell)
{
	return datum_text(process_of(cell) ? process_of(cell)->command : NULL);
}

static struct datum trace_path(const struct row_cell *cell)
{
	return datum_text(process_of(cell) ? process_of(cell)->run->path : NULL);
}

static struct datum stack(const struct row_cell *cell)
{
	return callers_datum(cell->part->subject);
}

static struct datum stack_sites(const struct row_cell *cell)
{
	return callers_sites_datum(cell->part->subject);
}

static struct datum library_path(const struct row_cell *cell)
{
	return datum_text(cell->part->subject);
}

static struct datum library_name(const struct row_cell *cell)
{
	const char *path = cell->part->subject;

	return datum_text(path ? basename(path) : NULL);
}

static struct datum number(const struct row_cell *cell)
{
	return cell->part->kind ? datum_integer(cell->part->number) : DATUM_NULL;
}

static struct datum first_value(const struct row_cell *cell)
{
	return cell->part->subject ? value_first(cell->part->subject) : DATUM_NULL;
}

static struct datum brief_values(const struct row_cell *cell)
{
	return cell->part->subject ? value_brief(cell->part->subject) : DATUM_NULL;
}

static struct datum all_values(const struct row_cell *cell)
{
	const struct value *values = cell->part->subject;

	return values && values->kind != VALUE_OTHERS ? datum_fields(value_fields(values))
						      : DATUM_NULL;
}

static struct datum is_lower_bound(const struct row_cell *cell)
{
	return datum_boolean(row_cell_is_lower_bound(cell));
}

static const struct row_column site_columns[] = {
	{ COLUMN("caller", "CALLER", STYLE_TEXT, 0), place_text, PLACE(caller), .is_label = true },
	{ COLUMN("site", "SITE", STYLE_TEXT, 0), place_text, PLACE(location), .is_label = true },
	{ COLUMN("inlined_into", "INLINED INTO", STYLE_TEXT, 5), place_text, PLACE(inlined_into),
	  .hides_if_empty = true },
	{ COLUMN("file", "FILE", STYLE_TEXT, 0), place_text, PLACE(file), .is_extra = true },
	{ COLUMN("line", "LINE", STYLE_PLAIN, 0), place_line, .is_extra = true },
};

static const struct row_column stack_columns[] = {
	{ COLUMN("stack", "STACK", STYLE_LINES, 0), stack, .is_label = true },
	{ COLUMN("stack_sites", "SITES", STYLE_DATA, 0), stack_sites, .is_extra = true },
};

static const struct row_column thread_columns[] = {
	{ COLUMN("thread", "THREAD", STYLE_PLAIN, 0), thread_id, .is_label = true },
	{ COLUMN("thread_name", "NAME", STYLE_TEXT, 0), thread_name, .is_label = true },
	{ COLUMN("merged", "MERGED", STYLE_COUNT, 0), merged_threads, .hides_if_empty = true },
	{ COLUMN("process", "PROCESS", STYLE_PLAIN, 0), process_id, .is_extra = true },
	{ COLUMN("trace", "TRACE", STYLE_TEXT, 0), trace_path, .is_extra = true },
};

static const struct row_column process_columns[] = {
	{ COLUMN("process", "PROCESS", STYLE_PLAIN, 0), process_id, .is_label = true },
	{ COLUMN("command", "COMMAND", STYLE_TEXT, 0), command, .is_label = true },
	{ COLUMN("merged", "MERGED", STYLE_COUNT, 0), merged_processes, .hides_if_empty = true },
	{ COLUMN("trace", "TRACE", STYLE_TEXT, 0), trace_path, .is_extra = true },
	{ COLUMN("started_as", "STARTED AS", STYLE_TEXT, 0), started_as, .is_extra = true },
};

static const struct row_column library_columns[] = {
	{ COLUMN("library", "CALLED FROM", STYLE_TEXT, 0), library_name, .is_label = true },
	{ COLUMN("library_path", "PATH", STYLE_TEXT, 0), library_path, .is_extra = true },
};

static const struct row_column rank_columns[] = {
	{ COLUMN("rank", "RANK", STYLE_PLAIN, 0), number, .is_label = true },
};

static const struct row_column value_columns[] = {
	{ COLUMN("arg", "VALUE", STYLE_PLAIN, 0), first_value, .read_for_people = brief_values,
	  .is_label = true },
	{ COLUMN("values", "VALUES", STYLE_DATA, 0), all_values, .is_extra = true },
	{ COLUMN("lower_bound", "AT LEAST", STYLE_PLAIN, 0), is_lower_bound, .is_extra = true },
};

static const struct named_split {
	const char *name;
	const struct split *split;
	const struct row_column *columns;
	size_t column_count;
} splits[] = {
	{ "site", &split_by_site, site_columns, COUNT_OF(site_columns) },
	{ "stack", &split_by_stack, stack_columns, COUNT_OF(stack_columns) },
	{ "thread", &split_by_thread, thread_columns, COUNT_OF(thread_columns) },
	{ "process", &split_by_process, process_columns, COUNT_OF(process_columns) },
	{ "rank", &split_by_rank, rank_columns, COUNT_OF(rank_columns) },
	{ "library", &split_by_library, library_columns, COUNT_OF(library_columns) },
	{ "arg", &split_by_value, value_columns, COUNT_OF(value_columns) },
};

const struct split *split_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(splits); i++)
		if (!strcasecmp(splits[i].name, name))
			return splits[i].split;
	return NULL;
}

char *split_names(void)
{
	char *names = NULL;

	for (size_t i = 0; i < COUNT_OF(splits); i++)
		words_append(&names, "%s%s", i ? ", " : "", splits[i].name);
	return names;
}

static bool has_text_values(const struct profile *profile, size_t key)
{
	ROW_EACH(row, &profile->rows)
		if (row->parts.of[key].subject && !row->parts.of[key].kind)
			return true;
	return false;
}

/* Threads and processes have some columns in common. Each appears once, as a label if it is one. */
static void add_column(const struct profile *profile, row_column_array *columns,
		       struct row_column column, size_t key)
{
	column.key = key;
	if (column.read == first_value && has_text_values(profile, key))
		column.column.style = STYLE_DATA;
	ARRAY_EACH(each, columns) {
		if (!strcmp(each->column.key, column.column.key)) {
			if (column.is_label)
				*each = column;
			return;
		}
	}
	ARRAY_ADD(columns, column);
}

void row_columns_add_split(const struct profile *profile, row_column_array *columns)
{
	const struct split_keys *by = &profile->options.by;

	for (size_t key = 0; key < by->count; key++)
		for (size_t i = 0; i < COUNT_OF(splits); i++)
			for (size_t j = 0;
			     splits[i].split == by->of[key] && j < splits[i].column_count; j++)
				add_column(profile, columns, splits[i].columns[j], key);
}
