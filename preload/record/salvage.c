#include "record/salvage.h"
#include "base/memory.h"
#include "base/sys.h"
#include "record/orphan_sites.h"
#include "record/ring.h"
#include "run/space.h"
#include <string.h>

/* This bounds a new thread's cost, and leaves about one ring in as many to a dead process. */
#define LOGS_CHECKED 16

/* Too large for a small stack. */
struct salvage {
	struct fold_host host;
	struct fold fold;
	struct orphan_sites sites;
};

static void undo_since_commit(struct trace_log *log)
{
	struct trace_fold_state *state = &log->states[log->commits % 2];

	for (uint32_t i = state->undo_count; i--;)
		memcpy(space_at(log->undo[i].offset), log->undo[i].words, sizeof(log->undo->words));
}

/* The kill may have come after a block was linked, or a record begun. */
static void mend_stream(uint64_t first_block, uint64_t *last_block)
{
	struct trace_block *block = NULL;

	for (uint64_t next = *last_block ? *last_block : first_block; next; next = block->next)
		block = space_at(*last_block = next);
	if (block)
		arch_clear((char *)(block + 1) + block->used_bytes,
			   block->capacity_bytes - block->used_bytes);
}

/* Or while a segment was being cleared or numbered. Returns the newest, if there is one. */
static struct trace_segment *mend_segments(struct trace_log *log)
{
	struct trace_segment *newest = NULL;

	log->sequence = log->states[log->commits % 2].sequence;
	for (unsigned i = 0; i < TRACE_RING_SEGMENTS && log->segments[i]; i++) {
		struct trace_segment *segment = space_at(log->segments[i]);

		if (!segment->sequence) {
			arch_clear(segment->events, sizeof(segment->events));
		} else if (segment->sequence >= log->sequence) {
			log->sequence = segment->sequence;
			newest = segment;
		}
	}
	return newest;
}

static bool recall_paths(struct fold *fold)
{
	struct record_walk walk = record_walk_from(fold->log->results, fold->state.thread);

	while (record_walk_next(&walk))
		if (walk.record->kind == RECORD_PATH &&
		    !fold_recall_path(fold, (const struct trace_path *)walk.record))
			return false;
	return !walk.block;
}

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	return orphan_sites_describe(fold->context, site);
}

static bool end_thread(struct salvage *salvage, struct trace_segment *segment)
{
	struct fold *fold = &salvage->fold;
	const struct trace_thread *thread = space_at(fold->state.thread);

	if (!orphan_sites_read(&salvage->sites, thread->process) || !recall_paths(fold))
		return false;
	fold->context = &salvage->sites;
	fold->thread_start_overhead_q16 = fold->state.sums.overhead_ticks_q16 -
					  (thread->overhead_ticks << TRACE_FRACTION_BITS);
	if (salvage->sites.has_migrants)
		fold_forget_sites(fold);
	if (segment)
		ring_fold_rest(fold, segment);
	fold_end_thread(fold);
	return true;
}

static bool close_log(const struct fold_host *host, struct trace_log *log)
{
	struct salvage *salvage = space_catch_up() ? memory_map(sizeof(*salvage)) : NULL;

	if (!salvage)
		return false;
	undo_since_commit(log);
	mend_stream(log->results, &log->last_results_block);
	mend_stream(log->spool, &log->last_spool_block);
	salvage->host = *host;
	salvage->host.describe_site = describe_site;
	salvage->host.on_stray_exit = NULL;
	fold_init(&salvage->fold, &salvage->host, log);

	struct trace_segment *segment = mend_segments(log);
	bool is_closed = !salvage->fold.state.thread || end_thread(salvage, segment);

	fold_deinit(&salvage->fold);
	memory_unmap(salvage, sizeof(*salvage));
	return is_closed;
}

static bool has_died(uint64_t owner, uint64_t process)
{
	const struct trace_process *own = space_at(process);
	const struct trace_process *other = space_catch_up() ? space_at(owner) : NULL;

	return other && other->pid_namespace && other->pid_namespace == own->pid_namespace &&
	       sys_pid_is_free(other->pid);
}

static bool adopt(const struct fold_host *host, struct trace_log *log, uint64_t owner,
		  uint64_t process)
{
	if (!has_died(owner, process) ||
	    !__atomic_compare_exchange_n(&log->owner, &owner, process, false, __ATOMIC_ACQUIRE,
					 __ATOMIC_RELAXED))
		return false;
	if (close_log(host, log))
		return true;
	__atomic_store_n(&log->owner, owner, __ATOMIC_RELEASE);
	return false;
}

static struct trace_log *log_at(uint64_t offset)
{
	return offset ? space_at(offset) : NULL;
}

struct trace_log *salvage_log(const struct fold_host *host, uint64_t newest, uint64_t process)
{
	static uint64_t draws;
	uint64_t candidates = 0;

	for (struct trace_log *log = log_at(newest); log; log = log_at(log->previous))
		candidates += log->owner != process;
	for (struct trace_log *log = candidates ? log_at(newest) : NULL; log;
	     log = log_at(log->previous)) {
		uint64_t owner = __atomic_load_n(&log->owner, __ATOMIC_ACQUIRE);
		bool is_drawn = word_hash(process + draws++) % candidates < LOGS_CHECKED;

		if (owner && owner != process && is_drawn && adopt(host, log, owner, process))
			return log;
	}
	return NULL;
}
