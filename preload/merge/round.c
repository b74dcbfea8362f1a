/*
 * A round surveys the run, and then takes each process in which it has chosen something. The
 * threads of a process that stays go into summary threads of that process, with their numbers as
 * they are. A process that is chosen goes whole into a summary process, and is renumbered.
 *
 * Each record is emptied in the step that adds it to the summary, under the merge log's journal. So
 * whenever a round stops, every call is in exactly one place.
 */
#include "merge/round.h"
#include "base/scratch.h"
#include "merge/summaries.h"
#include "run/arrival.h"
#include "run/death.h"
#include "run/run.h"
#include "shared/fold/absorb.h"
#include "shared/fold/budget.h"
#include "shared/fold/journal.h"
#include "shared/format/stack_budget.h"
#include "shared/format/summary.h"
#include "space/pool.h"

/* The next round reads the summaries again, and the records. It waits until that is worth it. */
#define SUMMARY_BYTES_PER_TAKEN_BYTE 2

/* A summary thread, once this round has come to it. */
struct target {
	struct fold fold;
	struct stream_walk recalled;
};

struct merge_round {
	void (*step)(struct merge_round *round); /* NULL at the end */
	struct fold_host host;
	struct fold journal; /* It has no thread, and serves the steps that move none. */
	uint64_t paused_commits;
	struct survey survey;
	struct scratch_array summaries;
	size_t next_process;

	/* The process in hand */
	const struct surveyed_process *process;
	struct catalog_index source;
	uint64_t home;			 /* the process whose summary threads take its threads */
	struct summary_catalog *catalog; /* of that; NULL if it is the process itself */
	uint32_t next_thread;

	/* The thread in hand */
	uint64_t thread;
	struct target *target;
	struct absorption absorption;
	struct stream_walk walk; /* over its results, or at last over the process's catalog */
};

static void begin_process(struct merge_round *round);
static void begin_thread(struct merge_round *round);

/* ---- What the folds of summaries ask ---- */

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	const struct merge_round *round = fold->context;

	return catalog_index_describe(round->catalog ? &round->catalog->index : &round->source,
				      site);
}

static enum fold_room find_room(struct fold *fold, uint64_t bytes)
{
	return budget_draw(&run.header->summaries_drawn_bytes, thread_at(fold->state.thread),
			   bytes);
}

static uint32_t renumber(void *context, enum trace_record_kind kind, uint32_t number)
{
	struct merge_round *round = context;

	return round->catalog
		       ? summary_catalog_renumber(round->catalog, &round->source, kind, number)
		       : number;
}

/* ---- Ending a process ---- */

/* Call it before changing a word whose neighbour in front nobody else changes. */
static void save_word(struct fold *fold, uint64_t offset)
{
	journal_save_range(fold, offset, WORD_BYTES);
}

static void vacate(struct fold *fold, uint64_t tenancy)
{
	journal_save_range(fold, tenancy, sizeof(struct trace_tenancy));
	__atomic_fetch_or(&((struct trace_tenancy *)space_at(tenancy))->serial, 1,
			  __ATOMIC_SEQ_CST);
}

static bool has_children(const struct trace_process *process)
{
	return __atomic_load_n(&process->forks_begun, __ATOMIC_SEQ_CST) != process->forks_merged;
}

/* For a dead process. */
static bool was_cut_short(const struct trace_process *process)
{
	return process->ending == ENDING_NONE || process->ending == ENDING_ABORT;
}

/* The CPU time goes on across an exec, so only a process's last program adds any. */
static void add_program(struct trace_process *summary, const struct trace_process *program)
{
	/* Its launches have been moved, which marks them as failed. */
	const uint8_t exec_flags = process_exec_flags(program) & ~LAUNCH_FAILED;
	bool is_last = !(exec_flags & LAUNCH_FOLLOWED) && exec_flags != LAUNCH_INTO_ANNEX;

	summary->merged.count++;
	summary->merged.forks += program->forked_from != 0;
	summary->merged.processes += is_last;
	summary->merged.killed += was_cut_short(program);
	summary->last_cpu.own_ns += is_last ? program->last_cpu.own_ns : 0;
	summary->start_up_cpu_ns += program->start_up_cpu_ns;
	summary->other_cpu_ns += program->other_cpu_ns;
	summary->excused_ticks += program->excused_ticks;
	if (program->start_ticks < summary->start_ticks)
		summary->start_ticks = program->start_ticks;
	if (program->end_ticks > summary->end_ticks)
		summary->end_ticks = program->end_ticks;
}

static void end_process(struct merge_round *round)
{
	struct fold *fold = &round->journal;
	uint64_t offset = reference_offset(round->process->reference);
	struct trace_process *process = process_at(offset);

	round->step = begin_process;
	journal_commit(fold);
	vacate(fold, offset + offsetof(struct trace_process, tenancy));
	/* Pairs with hold_parent() in process.c. */
	if (has_children(process)) {
		journal_undo(&space, fold->log);
		journal_commit(fold);
		return;
	}
	journal_save_range(fold, reference_offset(round->home), sizeof(*process));
	add_program(process_at(round->home), process);
	if (process->forked_from) {
		save_word(fold, reference_offset(process->forked_from) +
					offsetof(struct trace_process, forks_merged));
		process_at(process->forked_from)->forks_merged++;
	}
	journal_commit(fold);
	stack_budget_give_back(run.header, catalog_index_count(&round->source, RECORD_STACK));
	stream_free(process->catalog);
	if (!process->forked_from && process->command.offset)
		space_free(process->command.offset, process->command.bytes + 1);
	pool_give_back(&process_pool, offset);
}

/* Clears a word of the record in hand, and adds `count` to that word of its counterpart. */
static struct trace_record *move_count(struct merge_round *round, struct trace_record *record,
				       size_t count_at, uint64_t count)
{
	uint64_t counterpart = summary_catalog_take(round->catalog, &round->source, record);

	if (!counterpart)
		return NULL;
	save_word(&round->journal, round->walk.offset + count_at);
	save_word(&round->journal, counterpart + count_at);
	*(uint64_t *)space_at(round->walk.offset + count_at) = 0;
	*(uint64_t *)space_at(counterpart + count_at) += count;
	return space_at(counterpart);
}

static bool move_unlogged_calls(struct merge_round *round, struct trace_definition *definition)
{
	if (!definition->unlogged_calls)
		return true;

	struct trace_record *counterpart = move_count(
		round, &definition->record, offsetof(struct trace_definition, unlogged_calls),
		definition->unlogged_calls);

	if (counterpart)
		counterpart->flags |= definition->record.flags;
	return counterpart;
}

static bool move_launch(struct merge_round *round, struct trace_record *launch)
{
	enum launch_fate fate =
		arrival_settle(process_at(round->process->reference), round->walk.offset);

	if (fate != FATE_UNRECORDED)
		return fate == FATE_UNREMARKABLE;
	if (!move_count(round, launch, offsetof(struct trace_unrecorded, count), 1))
		return false;
	launch->flags |= LAUNCH_FAILED;
	return true;
}

static bool move_catalog_record(struct merge_round *round, struct trace_record *record)
{
	switch (record->kind) {
	case RECORD_DEFINITION:
		return move_unlogged_calls(round, (struct trace_definition *)record);
	case RECORD_OBJECT: /* A tuple may be all that names it. */
	case RECORD_FINDING:
		return summary_catalog_take(round->catalog, &round->source, record);
	case RECORD_LAUNCH:
		return move_launch(round, record);
	case RECORD_UNRECORDED:
		return move_count(round, record, offsetof(struct trace_unrecorded, count),
				  ((struct trace_unrecorded *)record)->count);
	default:
		return true;
	}
}

static void move_catalog(struct merge_round *round)
{
	struct trace_record *record = stream_walk_next(&round->walk);

	journal_begin_step(&round->journal);
	if (!record && !round->walk.has_failed) {
		round->step = end_process;
	} else if (!record || !move_catalog_record(round, record)) {
		journal_commit(&round->journal);
		round->step = begin_process;
	}
}

/* ---- Moving a thread ---- */

static void add_thread(struct trace_thread *summary, const struct trace_thread *thread)
{
	struct trace_merged_threads added = {
		.count = 1,
		.later = thread->record.id != process_at(thread->process)->pid,
		.life_ticks = thread->last_ticks - thread->start_ticks,
	};

	if (thread_is_summary(thread))
		added = thread->merged;
	summary->merged.count += added.count;
	summary->merged.later += added.later;
	summary->merged.life_ticks += added.life_ticks;
	summary->overhead_ticks += thread->overhead_ticks;
	summary->cost_ticks += thread->cost_ticks;
	summary->record.flags |= thread->record.flags & THREAD_HAS_COROUTINES;
	if (thread->start_ticks < summary->start_ticks)
		summary->start_ticks = thread->start_ticks;
	if (thread->loose_cutoff_ticks - 1 < summary->loose_cutoff_ticks - 1)
		summary->loose_cutoff_ticks = thread->loose_cutoff_ticks;
}

static void end_thread(struct merge_round *round)
{
	struct fold *fold = &round->target->fold;
	struct trace_thread *thread = thread_at(round->thread);

	budget_review(fold);
	journal_commit(fold);
	vacate(fold, round->thread + offsetof(struct trace_thread, tenancy));
	journal_save_range(fold, fold->state.thread, sizeof(*thread));
	add_thread(thread_at(fold->state.thread), thread);
	journal_commit(fold);
	budget_draw(&run.header->summaries_drawn_bytes, thread, 0);
	stream_free(thread->results);
	pool_give_back(&thread_pool, round->thread);
	round->step = begin_thread;
}

/* Without room or memory, the rest of the process waits for another round. */
static void give_up_process(struct merge_round *round)
{
	journal_commit(&round->target->fold);
	round->step = begin_process;
}

static void move_results(struct merge_round *round)
{
	bool is_over = !stream_walk_next(&round->walk);

	if (round->walk.has_failed ||
	    (!is_over && !absorb_record(&round->absorption, round->walk.offset)))
		give_up_process(round);
	else if (is_over)
		round->step = end_thread;
}

static void walk_results(struct merge_round *round, void (*step)(struct merge_round *round))
{
	round->walk = (struct stream_walk){ .first_block = &thread_at(round->thread)->results };
	round->step = step;
}

/* They come first, since a record that is used again may name a path that follows it. */
static void move_paths(struct merge_round *round)
{
	const struct trace_record *record = stream_walk_next(&round->walk);

	if (round->walk.has_failed || (record && !absorb_survey(&round->absorption, record)))
		give_up_process(round);
	else if (!record)
		walk_results(round, move_results);
}

static void recall_target(struct merge_round *round)
{
	struct target *target = round->target;

	if (!target->recalled.first_block)
		walk_results(round, move_paths);
	else if (stream_walk_next(&target->recalled))
		round->step = absorb_recall(&target->fold, target->recalled.offset) ? recall_target
										    : NULL;
	else if (target->recalled.has_failed)
		round->step = NULL;
	else
		target->recalled.first_block = NULL;
}

static struct target *create_target(struct merge_round *round, uint64_t reference)
{
	struct target *target = scratch_allocate(sizeof(*target));

	if (!target)
		return NULL;
	journal_commit(&round->journal);
	fold_init(&target->fold, &round->host, round->journal.log);
	fold_begin_thread(&target->fold, reference_offset(reference));
	target->fold.context = round;
	stream_mend(&target->fold.results);
	target->recalled.first_block = target->fold.results.first_block;
	return target;
}

static void begin_thread(struct merge_round *round)
{
	const struct surveyed_thread *thread = survey_thread(&round->survey, round->next_thread);
	const struct trace_process *process = process_at(round->process->reference);

	round->target = NULL;
	if (!thread) {
		round->walk = (struct stream_walk){ .first_block = &process->catalog };
		round->step =
			round->catalog && !has_children(process) ? move_catalog : begin_process;
		return;
	}
	round->next_thread = thread->next;
	if (!thread->worth.is_chosen)
		return;

	struct summary *summary =
		summaries_for_thread(&round->summaries, round->home, thread_at(thread->offset));

	if (!summary ||
	    (!summary->state && !(summary->state = create_target(round, summary->reference)))) {
		round->step = begin_process;
		return;
	}
	round->thread = thread->offset;
	round->target = summary->state;
	round->absorption.was_cut_short = round->catalog && was_cut_short(process);
	absorption_begin(&round->absorption, &round->target->fold, thread_at(round->thread));
	round->step = recall_target;
}

/* ---- Going through the processes ---- */

static void read_catalogs(struct merge_round *round)
{
	struct summary_catalog *catalog = round->catalog;

	if ((catalog && summary_catalog_recall(catalog)) || catalog_index_read(&round->source))
		return;
	round->step = round->source.has_failed || (catalog && catalog->index.has_failed)
			      ? begin_process
			      : begin_thread;
}

static bool find_home(struct merge_round *round)
{
	round->home = round->process->reference;
	round->catalog = NULL;
	if (!round->process->worth.is_chosen)
		return true;

	struct summary *summary = summaries_for_process(&round->summaries, process_at(round->home));

	if (!summary)
		return false;
	if (!summary->state && (summary->state = scratch_allocate(sizeof(struct summary_catalog))))
		summary_catalog_init(summary->state, summary->reference);
	round->home = summary->reference;
	round->catalog = summary->state;
	return round->catalog;
}

static void begin_process(struct merge_round *round)
{
	round->target = NULL;
	if (round->next_process == round->survey.processes.count) {
		round->step = NULL;
		return;
	}

	const struct surveyed_process *process =
		survey_process(&round->survey, round->next_process++);

	round->process = process;
	if ((process->has_chosen_threads ||
	     (process->worth.is_chosen && !has_children(process_at(process->reference)))) &&
	    find_home(round)) {
		catalog_index_aim(&round->source, process->reference);
		round->next_thread = process->first_thread;
		round->step = read_catalogs;
	}
}

static void survey_run(struct merge_round *round)
{
	struct survey *survey = &round->survey;

	if (survey_step(survey))
		return;
	run.header->round_bytes = survey->summary_bytes / SUMMARY_BYTES_PER_TAKEN_BYTE +
				  survey->record_count * TRACE_SPACE_UNIT_BYTES;
	round->step = !survey->has_failed && summaries_list(&round->summaries, survey)
			      ? begin_process
			      : NULL;
}

/* ---- The life of a round ---- */

struct merge_round *round_create(struct trace_log *log)
{
	struct merge_round *round = scratch_allocate(sizeof(*round));

	if (!round)
		return NULL;
	round->host = (struct fold_host){
		.store = &space,
		.header = run.header,
		.scratch = scratch,
		.describe_site = describe_site,
		.find_room = find_room,
		.reading_count = run.header->reading_count,
	};
	round->absorption = (struct absorption){ .renumber = renumber, .context = round };
	/* The summary that the last round worked on is none of this fold's business. */
	log->states[log->commits % 2].thread = 0;
	fold_init(&round->journal, &round->host, log);
	survey_init(&round->survey);
	round->step = survey_run;
	return round;
}

void round_destroy(struct merge_round *round)
{
	for (size_t i = 0; i < round->summaries.count; i++) {
		const struct summary *summary = (struct summary *)round->summaries.items + i;

		if (summary->state && summary->process) {
			fold_deinit(&((struct target *)summary->state)->fold);
			scratch_release(summary->state, sizeof(struct target));
		} else if (summary->state) {
			summary_catalog_deinit(summary->state);
			scratch_release(summary->state, sizeof(struct summary_catalog));
		}
	}
	scratch_array_deinit(&round->summaries, &scratch);
	scratch_array_deinit(&round->absorption.paths, &scratch);
	catalog_index_deinit(&round->source);
	survey_deinit(&round->survey);
	fold_deinit(&round->journal);
	scratch_release(round, sizeof(*round));
}

bool round_step(struct merge_round *round)
{
	round->step(round);
	return round->step;
}

void round_pause(struct merge_round *round)
{
	journal_commit(round->target ? &round->target->fold : &round->journal);
	round->paused_commits = round->journal.log->commits;
}

bool round_was_overtaken(const struct merge_round *round)
{
	return round->journal.log->commits != round->paused_commits;
}
