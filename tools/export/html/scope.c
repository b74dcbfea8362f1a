#include "export/html/scope.h"

#define DIVIDING_KEYS 2

static struct scope_id id_around(struct scope_id id)
{
	return (struct scope_id){ id.run, id.thread ? id.process : 0, 0 };
}

/* Makes it if it is new. */
static struct scope *scope_at(struct scopes *scopes, struct scope_id id)
{
	return INTERN(&scopes->all, &(struct scope){ .id = id }, run, NULL);
}

/* Returns NULL around a run. */
static struct scope *scope_around(struct scopes *scopes, const struct scope *scope)
{
	return scope->id.process ? scope_at(scopes, id_around(scope->id)) : NULL;
}

/* Leads from each process and thread of the profile to its scope. */
static void find_scopes(struct scopes *scopes, const struct profile *profile, struct map *found)
{
	ARRAY_EACH(run, &profile->runs) {
		struct scope_id id = { .run = run->index + 1 };

		ARRAY_EACH(process, &run->processes) {
			id.process = (*process)->index + 1;
			map_set_pointer(found, (uintptr_t)*process, scope_at(scopes, id));
		}
		ARRAY_EACH(thread, &run->threads) {
			id.process = (*thread)->process->index + 1;
			id.thread++;
			map_set_pointer(found, (uintptr_t)*thread, scope_at(scopes, id));
		}
	}
}

static void count_row(struct scopes *scopes, struct scope *scope, const struct row *row)
{
	const struct process *process = row->parts.of[0].subject;
	struct scope *around = scope_around(scopes, scope);

	if (around && !scope->run)
		around->part_count++;
	scope->run = process->run;
	scope->process = scope->id.process ? process : NULL;
	scope->thread = scope->id.thread ? row->parts.of[1].subject : NULL;
	scope->calls += row->figures.calls;
}

/* Takes the rows out of the profile, which from then on is divided by its aspect alone. */
static void share_out(struct scopes *scopes, enum aspect aspect)
{
	struct profile *profile = scopes->reading.profiles[aspect];
	AUTO_MAP struct map found = { 0 };

	find_scopes(scopes, profile, &found);
	profile->options.by.count -= DIVIDING_KEYS;
	ROW_EACH(row, &profile->rows) {
		const struct part *parts = &row->parts.of[profile->options.by.count];
		const void *owner = parts[1].subject ?: parts[0].subject;

		for (struct scope *scope = map_get_pointer(&found, (uintptr_t)owner); scope;
		     scope = scope_around(scopes, scope)) {
			ARRAY_ADD(&scope->rows[aspect], row);
			if (aspect == ASPECT_FUNCTIONS)
				count_row(scopes, scope, row);
		}
	}
	if (aspect == ASPECT_FUNCTIONS)
		ARRAY_EACH(root, &tree_node_at(&profile->tree, 0)->children)
			for (struct scope *scope =
				     map_get_pointer(&found, (uintptr_t)(*root)->subject);
			     scope; scope = scope_around(scopes, scope))
				ARRAY_ADD(&scope->roots, *root);
	scopes->divided_rows[aspect] = profile->rows;
	profile->rows = (struct row_table){ 0 };
	profile->has_ranks = false;
}

static int compare_scopes(const void *left_scope, const void *right_scope)
{
	const struct scope *left = *(struct scope *const *)left_scope;
	const struct scope *right = *(struct scope *const *)right_scope;

	return COMPARE(left->run->rank, right->run->rank) ?: COMPARE(left->id.run, right->id.run) ?:
	       COMPARE(left->id.process, right->id.process) ?: COMPARE(left->id.thread, right->id.thread);
}

struct error *scopes_load(struct scopes *scopes, const struct reading *whole)
{
	const struct profile *profile = reading_main(whole);

	if (profile->runs.count == 1 && profile->runs.items[0].threads.count <= 1)
		return NULL;

	struct error *error = reading_load_divided(&scopes->reading, whole);

	if (error)
		return error;
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
		if (scopes->reading.profiles[aspect])
			share_out(scopes, aspect);
	for (size_t i = 0; i < scopes->all.items.count; i++) {
		struct scope *scope = scopes->all.items.items[i];
		const struct scope *around = scope_around(scopes, scope);

		if (scope->run && (around ? around->part_count : profile->runs.count) > 1)
			ARRAY_ADD(&scopes->distinct, scope);
	}
	ARRAY_SORT(&scopes->distinct, compare_scopes);
	return NULL;
}

void scopes_deinit(struct scopes *scopes)
{
	INTERN_EACH(struct scope, scope, &scopes->all) {
		ARRAY_FREE(&scope->roots);
		for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
			ARRAY_FREE(&scope->rows[aspect]);
	}
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
		row_table_deinit(&scopes->divided_rows[aspect]);
	intern_deinit(&scopes->all);
	ARRAY_FREE(&scopes->distinct);
	reading_deinit(&scopes->reading);
}

void scopes_enter(struct scopes *scopes, const struct scope *scope)
{
	for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
		struct profile *profile = scopes->reading.profiles[aspect];

		if (!profile)
			continue;
		row_table_deinit(&profile->rows);
		profile->rows = (struct row_table){ 0 };
		ARRAY_EACH(row, &scope->rows[aspect]) {
			struct parts parts = { 0 };

			memcpy(parts.of, (*row)->parts.of,
			       profile->options.by.count * sizeof(*parts.of));
			row_add(row_table_get(&profile->rows, (*row)->definition, &parts), *row);
		}
		row_table_finish(&profile->rows, 1);
		profile->active_time =
			profile->options.is_raw ? scope->run->active_time : scope->run->own_time;
	}
}

bool scope_holds(const struct scope *scope, const struct thread *thread)
{
	if (scope->thread)
		return thread == scope->thread;
	return scope->process ? thread->process == scope->process
			      : thread->process->run == scope->run;
}

struct words scope_key(const struct scope *scope)
{
	const struct scope_id *id = &scope->id;

	/* With no digits asked for, a zero prints as nothing. */
	return words_format("r%u%s%.0u%s%.0u", id->run, id->process ? "p" : "", id->process,
			    id->thread ? "t" : "", id->thread);
}

const char *scope_kind(const struct scope *scope)
{
	if (scope->process)
		return scope->thread ? "thread" : "process";
	return scope->run->rank >= 0 ? "rank" : "trace";
}

char *scope_name(const struct scopes *scopes, const struct scope *scope)
{
	const struct profile *profile = reading_main(&scopes->reading);

	if (scope->thread && scope->thread->is_summary)
		return memory_format(
			"%s (%s)", scope->thread->name,
			words_count(scope->thread->merged.count, "merged thread").text);
	if (scope->thread)
		return export_thread_name_among(profile, scope->thread);
	return scope->process ? export_process_name(profile, scope->process, true)
			      : export_run_name(scope->run);
}
