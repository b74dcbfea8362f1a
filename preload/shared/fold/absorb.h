/* Moves another thread's results into a fold's, one record at a time and within its budget. */
#ifndef TSCPROF_SHARED_FOLD_ABSORB_H
#define TSCPROF_SHARED_FOLD_ABSORB_H

#include "shared/fold/fold.h"

/* Zero it, and set the first three. One serves for many threads in turn. */
struct absorption {
	/* The fold's number for a definition, site or stack of the other thread's; 0 if it has no
	 * room. */
	uint32_t (*renumber)(void *context, enum trace_record_kind kind, uint32_t number);
	void *context;
	bool was_cut_short; /* The thread's process was. */

	struct fold *fold;
	struct scratch_array paths; /* where the other thread's lead in the fold */
	uint64_t pairing_salt;
	bool has_swept;
};

/* The thread lies in the fold's store. */
void absorption_begin(struct absorption *absorption, struct fold *fold,
		      const struct trace_thread *thread);

/*
 * Pass each of the thread's records in order, and then the offset of each again, which leaves it
 * empty. After a kill, begin again. These return false, and lose nothing, without room or memory.
 */
bool absorb_survey(struct absorption *absorption, const struct trace_record *record);
bool absorb_record(struct absorption *absorption, uint64_t offset);

/* For a fold that has just begun a thread with results: pass the offset of each record first. */
bool absorb_recall(struct fold *fold, uint64_t offset);

#endif
