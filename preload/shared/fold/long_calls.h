/*
 * Notes what happens inside the open calls, since any of them may yet turn out to be a spike, and
 * by then the ring may have turned many times. The longest calls are noted one by one. The others
 * are summed by function: long ones exactly, and short ones from a sample.
 */
#ifndef TSCPROF_SHARED_FOLD_LONG_CALLS_H
#define TSCPROF_SHARED_FOLD_LONG_CALLS_H

#include "shared/fold/journal.h"

/* A thread never has more notes than this. */
#define LONG_CALLS_MOST_NOTES 96

/* At first, a call is noted from this part of `long_ticks` on. The quick loop must leave it alone.
 */
#define NOTED_CALLS_PER_SPAN 64

/* One slot in this many is sampled. It is a prime, so that no loop keeps step with it. */
#define SAMPLED_SLOT_STRIDE 509

static inline bool long_calls_include(const struct fold *fold, uint32_t depth, uint64_t net_ticks)
{
	return depth && fold->long_ticks &&
	       net_ticks >= fold->long_ticks / NOTED_CALLS_PER_SPAN << fold->long_calls.doublings;
}

/* The first slot from this one on whose event, if it is an exit, the quick loop must leave alone.
 */
static inline uint32_t long_calls_sampled_slot(uint64_t sequence, uint32_t slot)
{
	uint32_t phase = (uint32_t)word_hash(sequence) % SAMPLED_SLOT_STRIDE;

	return slot + SAMPLED_SLOT_STRIDE - 1 - (slot + phase) % SAMPLED_SLOT_STRIDE;
}

/* Takes a timed call that has just left the stack, within the same step. */
void long_calls_note(struct fold *fold, const struct fold_call *call);

/* It takes steps of its own, and commits. */
void long_calls_thin(struct fold *fold);

static inline bool long_calls_need_thinning(const struct fold *fold)
{
	return fold->long_calls.used >= fold->long_calls.thinned_at;
}

/* One of the first `used`. */
static inline const struct trace_inner *long_calls_at(const struct fold *fold, size_t index)
{
	const uint64_t *offsets = fold->long_calls.offsets.items;

	return fold_at(fold, offsets[index]);
}

/* Writes fold_inner_bytes() of them. */
void long_calls_describe(const struct fold *fold, const struct fold_call *call,
			 struct trace_inner *inner);

void long_calls_begin_thread(struct fold *fold);

/* Takes up a record of the thread's own results again. Returns false without memory. */
bool long_calls_recall(struct fold *fold, uint64_t offset);

/* Copies a note from another log's fold, whose open calls this one has adopted. */
void long_calls_adopt(struct fold *fold, const struct trace_inner *inner);

#endif
