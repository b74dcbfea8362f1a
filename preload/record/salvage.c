#include "record/salvage.h"
#include "arch/arch.h"
#include "base/memory.h"
#include "merge/catalog_index.h"
#include "record/ring.h"
#include "run/death.h"
#include "run/run.h"
#include "shared/fold/inside.h"
#include "shared/fold/journal.h"
#include "shared/fold/long_calls.h"
#include "shared/fold/tuples.h"
#include "space/pool.h"

/*
 * A new process asks the kernel about the owners of only this many logs, each in its turn, so that
 * it starts quickly. The price is that about one log in 16 still belongs to a dead process.
 */
#define LOGS_CHECKED 16

/* This is too large for our own stack. */
struct salvage {
	struct fold_host host;
	struct fold fold;
	struct catalog_index catalog;
};

/* The process may have been killed while it cleared a segment or gave it a number. */
static void mend_segments(struct trace_log *log)
{
	log->sequence = log->states[log->commits % 2].sequence;
	for (unsigned i = 0; i < TRACE_RING_SEGMENTS && log->segments[i]; i++) {
		struct trace_segment *segment = space_at(log->segments[i]);

		if (!segment->sequence) {
			arch_clear(segment->events,
				   segment_slots(segment) * sizeof(*segment->events));
		} else if (segment->sequence >= log->sequence) {
			log->sequence = segment->sequence;
		}
	}
}

static bool recall(struct fold *fold, uint64_t offset)
{
	const struct trace_record *record = space_at(offset);

	switch (record->kind) {
	case RECORD_PATH:
		return fold_recall_path(fold, (const struct trace_path *)record);
	case RECORD_LONG_CALL:
		return long_calls_recall(fold, offset);
	case RECORD_INSIDE:
		return inside_recall(fold, offset);
	case RECORD_TUPLE:
		if (!tuples_recall(fold, offset))
			return false;
		/* This fold does not know of the slow calls that may name it. */
		tuples_pin(fold, ((const struct trace_tuple *)record)->key);
		return true;
	default:
		return true;
	}
}

static bool recall_results(struct fold *fold)
{
	struct stream_walk walk = { .first_block = fold->results.first_block };

	while (stream_walk_next(&walk))
		if (!recall(fold, walk.offset))
			return false;
	return !walk.has_failed;
}

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	return catalog_index_describe(fold->context, site);
}

static uint64_t count_threads(struct fold *fold)
{
	return process_at(thread_at(fold->state.thread)->process)->thread_count;
}

static void mark_migrating(struct fold *fold, uint32_t site)
{
	__atomic_fetch_or(&catalog_index_find(fold->context, RECORD_SITE, site)->record->flags,
			  SITE_MIGRATES, __ATOMIC_RELAXED);
}

static bool end_thread(struct salvage *salvage)
{
	struct fold *fold = &salvage->fold;
	const struct trace_thread *thread = space_at(fold->state.thread);

	stream_mend(&fold->results);
	catalog_index_aim(&salvage->catalog, thread->process);
	while (catalog_index_read(&salvage->catalog))
		continue;
	if (salvage->catalog.has_failed || !recall_results(fold))
		return false;

	if (salvage->catalog.has_migrants)
		fold_forget_sites(fold);
	ring_fold_rest(fold);
	fold_end_thread(fold);
	return true;
}

static bool close_log(const struct fold_host *host, struct trace_log *log)
{
	struct salvage *salvage = space_catch_up() ? memory_map(sizeof(*salvage)) : NULL;

	if (!salvage)
		return false;
	journal_undo(&space, log);

	stream_mend(&(struct stream){ &space, &log->spool, &log->last_spool_block });
	salvage->host = *host;
	salvage->host.describe_site = describe_site;
	salvage->host.count_threads = count_threads;
	salvage->host.mark_migrating = mark_migrating;
	salvage->host.on_long_call = NULL;
	salvage->host.on_slow_floor = NULL;
	fold_init(&salvage->fold, &salvage->host, log);
	mend_segments(log);

	salvage->fold.context = &salvage->catalog;

	bool is_closed = !salvage->fold.state.thread || end_thread(salvage);

	fold_deinit(&salvage->fold);
	catalog_index_deinit(&salvage->catalog);
	memory_unmap(salvage, sizeof(*salvage));
	return is_closed;
}

static bool adopt(const struct fold_host *host, struct trace_log *log, uint64_t owner,
		  uint64_t process)
{
	if (!death_is_certain(owner) ||
	    !__atomic_compare_exchange_n(&log->owner, &owner, process, false, __ATOMIC_ACQUIRE,
					 __ATOMIC_RELAXED))
		return false;
	if (close_log(host, log))
		return true;
	__atomic_store_n(&log->owner, owner, __ATOMIC_RELEASE);
	return false;
}

uint64_t salvage_log(const struct fold_host *host, uint64_t process)
{
	uint64_t newest = __atomic_load_n(&run.header->last_log, __ATOMIC_ACQUIRE);
	uint64_t first = __atomic_load_n(&run.header->next_checked_log, __ATOMIC_ACQUIRE) ?: newest;
	uint64_t offset = first;

	if (!first || !space_catch_up())
		return 0;
	for (int checked = 0; checked < LOGS_CHECKED && (!checked || offset != first); checked++) {
		struct trace_log *log = space_at(offset);
		uint64_t owner = __atomic_load_n(&log->owner, __ATOMIC_ACQUIRE);

		__atomic_store_n(&run.header->next_checked_log, log->previous, __ATOMIC_RELEASE);
		if (owner && owner != process && adopt(host, log, owner, process))
			return offset;
		offset = log->previous ?: newest;
	}
	return 0;
}
