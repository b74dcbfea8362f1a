#include "record/salvage.h"
#include "arch/layout.h"
#include "base/memory.h"
#include "base/sys.h"
#include "record/ring.h"
#include "run/pool.h"
#include "run/run.h"
#include "shared/fold/inside.h"
#include "shared/fold/long_calls.h"
#include <string.h>

/* ---- Reading back what the dead process knew of its sites ---- */

/* Only the part in use is ever paged in. */
struct dead_sites {
	bool has_migrants;
	uint64_t thread_count;
	struct trace_site *sites[TRACE_MAX_SITES];
	uint8_t definition_flags[MAX_WRAPPERS + 1];
};

/* Steps through a stream of the mapped trace. Start it with `block` alone. */
struct record_walk {
	uint64_t block;
	uint32_t done_bytes;
	const struct trace_record *record;
};

/* At the stream's end `block` is 0. If it is not, the rest could not be mapped. */
static bool record_walk_next(struct record_walk *walk)
{
	while (walk->block) {
		const struct trace_block *block = space_at(walk->block);

		/* Pairs with stream_publish() and add_block(), since an ancestor may be alive. */
		if (walk->done_bytes < __atomic_load_n(&block->used_bytes, __ATOMIC_ACQUIRE)) {
			walk->record = space_at(walk->block + sizeof(*block) + walk->done_bytes);
			walk->done_bytes += walk->record->words * sizeof(uint64_t);
			return true;
		}
		walk->block = __atomic_load_n(&block->next, __ATOMIC_ACQUIRE);
		walk->done_bytes = 0;
		if (!space_catch_up())
			return false;
	}
	return false;
}

/* A function comes before its sites, so the walk can end at the last site that counts. */
static bool read_catalog(struct dead_sites *sites, uint64_t catalog, uint32_t last_site)
{
	struct record_walk walk = { .block = catalog };

	if (!space_catch_up())
		return false;
	while (record_walk_next(&walk)) {
		const struct trace_record *record = walk.record;

		if (record->kind == RECORD_DEFINITION)
			sites->definition_flags[record->id] = record->flags;
		if (record->kind != RECORD_SITE)
			continue;
		sites->sites[record->id] = (struct trace_site *)record;
		sites->has_migrants |= (record->flags & SITE_MIGRATES) != 0;
		if (record->id == last_site)
			return true;
	}
	return !walk.block;
}

/* `sites` starts zeroed. Returns false if the trace could not be mapped. */
static bool dead_sites_read(struct dead_sites *sites, uint64_t process)
{
	sites->thread_count = process_at(process)->thread_count;
	for (uint32_t last_site = TRACE_MAX_SITES; process && last_site;) {
		const struct trace_process *record = process_at(process);

		if (last_site > record->inherited_sites &&
		    !read_catalog(sites, __atomic_load_n(&record->catalog, __ATOMIC_ACQUIRE),
				  last_site))
			return false;
		last_site = record->inherited_sites;
		process = record->forked_from;
	}
	return true;
}

static struct fold_site dead_sites_describe(const struct dead_sites *sites, uint32_t number)
{
	const struct trace_site *site = sites->sites[number];

	if (!site)
		return (struct fold_site){ 0 };
	return (struct fold_site){
		.definition = site->definition,
		.base_site = site->base_site,
		.flags = site->record.flags,
		.definition_flags = sites->definition_flags[site->definition],
	};
}

/* ---- Closing its log ---- */

/*
 * A new thread asks the kernel about the owners of only this many logs, each in its turn, so that
 * it starts quickly. The price is that about one log in 16 still belongs to a dead process.
 */
#define LOGS_CHECKED 16

/* This is mapped, since the thread that does the work may have a small stack. */
struct salvage {
	struct fold_host host;
	struct fold fold;
	struct dead_sites sites;
};

static void undo_since_commit(struct trace_log *log)
{
	struct trace_fold_state *state = &log->states[log->commits % 2];

	for (uint32_t i = state->undo_count; i--;)
		memcpy(space_at(log->undo[i].offset), log->undo[i].words, sizeof(log->undo->words));
}

/*
 * The process may have been killed after it linked a new block but before it stored `last_block`,
 * or while it wrote a record that it never published.
 */
static void mend_stream(uint64_t first_block, uint64_t *last_block)
{
	struct trace_block *block = NULL;

	for (uint64_t next = *last_block ? *last_block : first_block; next; next = block->next)
		block = space_at(*last_block = next);
	if (block)
		arch_clear((char *)(block + 1) + block->used_bytes,
			   block->capacity_bytes - block->used_bytes);
}

/*
 * It may also have been killed while it cleared a segment or gave it a number.
 */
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

static bool recall(struct fold *fold, const struct trace_record *record)
{
	uint64_t offset = (const char *)record - (const char *)space_at(0);

	switch (record->kind) {
	case RECORD_PATH:
		return fold_recall_path(fold, (const struct trace_path *)record);
	case RECORD_LONG_CALL:
		return long_calls_recall(fold, offset);
	case RECORD_INSIDE:
		return inside_recall(fold, offset);
	default:
		return true;
	}
}

static bool recall_results(struct fold *fold)
{
	struct record_walk walk = { .block = *fold->results.first_block };

	while (record_walk_next(&walk))
		if (!recall(fold, walk.record))
			return false;
	return !walk.block;
}

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	return dead_sites_describe(fold->context, site);
}

static uint64_t count_threads(struct fold *fold)
{
	return ((const struct dead_sites *)fold->context)->thread_count;
}

static void mark_migrating(struct fold *fold, uint32_t site)
{
	struct dead_sites *sites = fold->context;

	__atomic_fetch_or(&sites->sites[site]->record.flags, SITE_MIGRATES, __ATOMIC_RELAXED);
}

static bool end_thread(struct salvage *salvage)
{
	struct fold *fold = &salvage->fold;
	const struct trace_thread *thread = space_at(fold->state.thread);

	mend_stream(*fold->results.first_block, fold->results.last_block);
	fold->context = &salvage->sites;
	if (!dead_sites_read(&salvage->sites, thread->process) || !recall_results(fold))
		return false;
	fold->thread_start_overhead_q16 = fold->state.sums.overhead_ticks_q16 -
					  (thread->overhead_ticks << TRACE_FRACTION_BITS);
	if (salvage->sites.has_migrants)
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
	undo_since_commit(log);

	mend_stream(log->spool, &log->last_spool_block);
	salvage->host = *host;
	salvage->host.describe_site = describe_site;
	salvage->host.count_threads = count_threads;
	salvage->host.mark_migrating = mark_migrating;
	salvage->host.on_long_call = NULL;
	fold_init(&salvage->fold, &salvage->host, log);
	mend_segments(log);

	bool is_closed = !salvage->fold.state.thread || end_thread(salvage);

	fold_deinit(&salvage->fold);
	memory_unmap(salvage, sizeof(*salvage));
	return is_closed;
}

static bool has_died(uint64_t owner, uint64_t process)
{
	const struct trace_process *own = process_at(process);
	const struct trace_process *other = space_catch_up() ? process_at(owner) : NULL;

	if (other && !reference_holds(owner, tenancy_serial(&other->tenancy)))
		return true;

	/* A program with our own pid came before an exec, or has died and left us the pid. */
	return other && other->pid_namespace && other->pid_namespace == own->pid_namespace &&
	       ((own->pid && other->pid == own->pid) || sys_pid_is_free(other->pid));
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
