/* The life of a fold: one log, and one thread after another. */
#include "shared/fold/fold_parts.h"
#include <string.h>

void fold_init(struct fold *fold, const struct fold_host *host, struct trace_log *log)
{
	*fold = (struct fold){
		.host = host,
		.log = log,
		.results = { host->store, &log->results, &log->last_results_block },
		.state = log->states[log->commits % 2],
	};
	word_table_init(&fold->index);
	word_table_init(&fold->shortcuts);
	journal_commit(fold);
}

void fold_deinit(struct fold *fold)
{
	const struct scratch_allocator *scratch = &fold->host->scratch;

	word_table_deinit(&fold->index, scratch);
	word_table_deinit(&fold->shortcuts, scratch);
	scratch_array_deinit(&fold->paths, scratch);
	scratch_array_deinit(&fold->definitions, scratch);
}

uint64_t fold_begin_thread(struct fold *fold, uint64_t process, uint32_t tid, uint64_t ticks)
{
	struct trace_thread *thread =
		stream_reserve(&fold->results, RECORD_THREAD, sizeof(*thread));

	if (!thread)
		return 0;
	thread->record.id = tid;
	thread->process = process;
	thread->start_ticks = thread->last_ticks = ticks;

	word_table_clear(&fold->index, &fold->host->scratch);
	word_table_clear(&fold->shortcuts, &fold->host->scratch);
	fold->paths.count = fold->definitions.count = 0;
	fold->loose_count = 0;
	fold->has_lost_frames = false;
	fold->last_ticks = ticks;
	fold->thread_start_overhead_q16 = fold->state.sums.overhead_ticks_q16;
	fold->state.pending_mask = 0;
	fold->state.thread = stream_publish(&fold->results, &thread->record);
	journal_commit(fold);
	return fold->state.thread;
}

void fold_end_thread(struct fold *fold)
{
	while (fold->state.depth) {
		journal_begin_step(fold);

		const struct trace_frame *frame = frames_top(fold);

		frames_pop(fold);
		count_unfinished(fold, frame, LOOSE_IN_FLIGHT);
	}
	parked_abandon_all(fold);
	journal_commit(fold);
	fold->state.thread = 0;
	journal_commit(fold);
}

void fold_forget_sites(struct fold *fold)
{
	word_table_clear(&fold->shortcuts, &fold->host->scratch);
	fold->has_migrants = true;
}

void fold_adopt_state(struct fold *fold, const struct trace_fold_state *state)
{
	fold->state.sums = state->sums;
	fold->thread_start_overhead_q16 = state->sums.overhead_ticks_q16;
	fold->state.pending_mask = state->pending_mask;
	fold->state.pending_value = state->pending_value;
	memcpy(fold->state.pending_readings, state->pending_readings,
	       sizeof(state->pending_readings));
}
