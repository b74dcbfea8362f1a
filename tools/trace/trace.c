#include "trace/trace.h"
#include "base/now.h"
#include "shared/format/reference.h"
#include "symbols/mapped_files.h"
#include "trace/annex.h"
#include "trace/header.h"
#include "trace/lists.h"
#include "trace/running.h"
#include "trace/working_file.h"
#include <math.h>

static void read_counters(struct trace *trace)
{
	struct trace_header *header = &trace->header;

	if (header->counter_count &&
	    !trace_file_read_part(&trace->file, "counter list", header->counters, trace->counters,
				  header->counter_count * sizeof(*trace->counters)))
		header->counter_count = 0;
	for (uint32_t i = 0; i < header->counter_count; i++)
		END_STRING(trace->counters[i].name);
}

/* Returns NULL, and counts no damage, for a process that has been merged meanwhile. */
static struct catalog *read_process(struct trace *trace, uint64_t reference)
{
	uint64_t offset = reference_offset(reference);
	struct trace_process process;

	if (!trace_file_claim(&trace->file, offset, &(uint64_t){ TRACE_VERSION_2_PROCESS_BYTES }) ||
	    !process_read(&trace->file, &trace->header, offset, &process)) {
		trace_file_damaged(&trace->file, "process", offset);
		return NULL;
	}
	return reference_holds(reference, process.tenancy.serial)
		       ? catalog_create(reference, &process)
		       : NULL;
}

static void add_process(struct trace *trace, struct catalog *catalog)
{
	/* Only an earlier record can be the parent, so that no family is a cycle. */
	const struct catalog *parent =
		map_get_pointer(&trace->catalogs_by_reference, catalog->process.forked_from);
	struct trace *whole = trace->whole ?: trace;

	catalog->index = whole->catalogs.count;
	catalog->is_running = process_is_running(&trace->header, &catalog->process);
	if (catalog->is_running)
		process_read_title(&trace->file, &catalog->process);
	trace->is_live |= catalog->is_running;
	catalog_read(catalog, &trace->file, parent);
	ARRAY_ADD(&whole->catalogs, catalog);
	map_set_pointer(&trace->catalogs_by_reference, catalog->key, catalog);
	catalog->key += trace->key_base;
}

struct catalog *trace_catalog_at(struct trace *trace, uint64_t reference)
{
	ARRAY(struct catalog *) line = { 0 };
	struct catalog *catalog;

	/* Where the list is broken, its ancestors are new to us too, and hold most of its names. */
	for (uint64_t next = reference; !map_get_pointer(&trace->catalogs_by_reference, next) &&
					(catalog = read_process(trace, next));) {
		ARRAY_ADD(&line, catalog);
		if (!(next = catalog->process.forked_from))
			break;
	}
	while (line.count)
		add_process(trace, line.items[--line.count]);
	ARRAY_FREE(&line);
	return map_get_pointer(&trace->catalogs_by_reference, reference);
}

/* The last process may have been killed in the middle of a merge. */
static void undo_unfinished_merge(struct trace *trace)
{
	AUTO_FREE struct trace_log *log = memory_zeroed(1, sizeof(*log));

	if (!trace->header.merge_log ||
	    !trace_file_read_part(&trace->file, "log", trace->header.merge_log, log, sizeof(*log)))
		return;

	uint32_t count = log->states[log->commits % 2].undo_count;

	if (count > TRACE_UNDO_ENTRIES)
		trace_file_damaged(&trace->file, "journal", trace->header.merge_log);
	else if (count && !run_has_running_process(&trace->file, &trace->header))
		for (uint32_t i = 0; i < count; i++)
			ARRAY_ADD(&trace->file.undo, log->undo[i]);
}

static void read_processes(struct trace *trace)
{
	AUTO_ARRAY listed_process_array listed = { 0 };

	undo_unfinished_merge(trace);
	lists_read_processes(&trace->file, &trace->header, &listed);
	/* A cut takes the head of the list, but the first process has an offset of its own. */
	if (trace->header.first_process)
		trace_catalog_at(trace, trace->header.first_process);
	ARRAY_EACH(process, &listed)
		trace_catalog_at(trace, process->reference);
}

static int compare_starts(const void *left_catalog, const void *right_catalog)
{
	const struct catalog *left = *(struct catalog *const *)left_catalog;
	const struct catalog *right = *(struct catalog *const *)right_catalog;

	return COMPARE(left->process.start_ticks, right->process.start_ticks)
		       ?: COMPARE(left->index, right->index);
}

/* An exec leads from one file into another, so the processes are put in the order of time. */
static void read_annexed_processes(struct trace *trace)
{
	if (!trace->annexes.count)
		return;
	ARRAY_EACH(annex, &trace->annexes) {
		memcpy((*annex)->counters, trace->counters, sizeof(trace->counters));
		read_processes(*annex);
		trace->is_live |= (*annex)->is_live;
	}
	ARRAY_SORT(&trace->catalogs, compare_starts);
	for (size_t i = 0; i < trace->catalogs.count; i++)
		trace->catalogs.items[i]->index = i;
}

struct error *trace_peek(const char *path, struct trace *trace)
{
	*trace = (struct trace){ 0 };

	struct error *error = header_open_as_meant(path, &trace->file, &trace->header);

	if ((error = working_file_follow(path, error, &trace->file, &trace->header)))
		return error;
	trace->moved_to = trace_file_read_text(&trace->file, trace->header.moved_to, NULL);
	trace->clock = clock_of(&trace->header);
	annexes_open(trace, path);
	return NULL;
}

struct error *trace_open(const char *path, struct trace *trace)
{
	struct error *error = trace_peek(path, trace);

	if (error)
		return error;
	trace->symbols = trace_file_read_text(&trace->file, trace->header.symbols, NULL);
	trace->args = trace_file_read_text(&trace->file, trace->header.args, NULL);
	trace->stacks = trace_file_read_text(&trace->file, trace->header.stacks, NULL);
	trace->counter_list = trace_file_read_text(&trace->file, trace->header.counter_list, NULL);
	for (size_t i = 0; i < TRACE_FILE_HOLDERS && trace->header.file_holders[i]; i++)
		mapped_files_add((pid_t)trace->header.file_holders[i], NULL);
	read_counters(trace);
	read_processes(trace);
	read_annexed_processes(trace);
	return NULL;
}

void trace_close(struct trace *trace)
{
	ARRAY_EACH(catalog, &trace->catalogs)
		catalog_destroy(*catalog);
	ARRAY_FREE(&trace->catalogs);
	map_deinit(&trace->catalogs_by_reference);
	ARRAY_EACH(annex, &trace->annexes) {
		trace_close(*annex);
		free(*annex);
	}
	ARRAY_FREE(&trace->annexes);
	strings_free(&trace->missing_annexes);
	free(trace->annex_path);
	free(trace->symbols);
	free(trace->args);
	free(trace->stacks);
	free(trace->counter_list);
	free(trace->moved_to);
	trace_file_close(&trace->file);
}

/* While a live trace is read, merges may free what it leads to, and other threads write there. */
static struct trace_damage damage_of(const struct trace *part)
{
	bool is_merging = part->is_live && part->header.version >= 3 &&
			  trace_file_word(&part->file, offsetof(struct trace_header, merge_log));

	return is_merging ? (struct trace_damage){ 0 } : part->file.damage;
}

struct trace_damage trace_all_damage(const struct trace *trace)
{
	struct trace_damage damage = damage_of(trace);

	ARRAY_EACH(annex, &trace->annexes) {
		if (damage.count)
			damage.count += damage_of(*annex).count;
		else
			damage = damage_of(*annex);
	}
	return damage;
}

static uint64_t missing_bytes(const struct trace *trace)
{
	uint64_t used_bytes = (uint64_t)(uint32_t)trace->header.space * TRACE_SPACE_UNIT_BYTES;

	return !trace->is_live && used_bytes > trace->file.bytes ? used_bytes - trace->file.bytes
								 : 0;
}

uint64_t trace_ticks_now(const struct trace *trace)
{
	double ns = (double)(int64_t)(now_ns() - trace->header.start_monotonic_ns);

	return trace->header.start_ticks +
	       (uint64_t)fmin(fmax(ns * trace->clock.ticks_per_ns.value, 0), (double)INT64_MAX);
}

uint64_t trace_missing_bytes(const struct trace *trace)
{
	uint64_t bytes = missing_bytes(trace);

	ARRAY_EACH(annex, &trace->annexes)
		bytes += missing_bytes(*annex);
	return bytes;
}

bool trace_inconsistent(struct trace *trace, const char *part, uint64_t offset)
{
	return !trace->is_live && trace_file_damaged(&trace->file, part, offset);
}
