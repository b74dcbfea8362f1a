/*
 * Notes a call's stack in the ring: at the entry where the user asked for it, and otherwise at the
 * exit if the call may be among its function's slowest.
 */
#ifndef TSCPROF_RECORD_STACKS_H
#define TSCPROF_RECORD_STACKS_H

#include "record/recorder.h"
#include "record/site.h"

/* Returns the stack's number, or 0. */
uint32_t stacks_note_entry(const struct probe_frame *frame);

void stacks_begin_thread(struct recorder *recorder, uintptr_t own_stack_top);

/*
 * So that an exit can tell how long its call took, a thread notes each entry's slot in a table, by
 * the stack pointer. That is the recorder's `entries` at first, and a far larger one once two open
 * calls have met in it. The slot's tag shows whether it still holds that entry.
 */
static inline const struct trace_event **stacks_entry_of(uint64_t tag)
{
	const struct recorder *recorder = current_recorder;
	uintptr_t half_stack_pointer = event_stack(tag) << (EVENT_STACK_DROPPED_BITS - 1);

	return (const struct trace_event **)((uintptr_t)recorder->entries + recorder->entry_shift +
					     (half_stack_pointer & recorder->entry_mask));
}

void stacks_consider_exit(const struct probe_frame *frame, uint64_t tag, uint64_t ticks);

/* Call it between the stamp of an exit with this tag and its slot. */
static inline void stacks_before_exit(const struct probe_frame *frame, uint64_t tag, uint64_t ticks)
{
	const struct site *site = &sites[event_site(tag)];
	const struct trace_event *entry = *stacks_entry_of(tag);

	if (!entry || entry->tag + EVENT_EXIT != tag ||
	    ticks > entry->ticks + __atomic_load_n(&site->usual_ticks, __ATOMIC_RELAXED))
		stacks_consider_exit(frame, tag, ticks);
}

/* For the fold: a thread has a full list of this site's function's calls, all at least so long. */
void stacks_raise_floor(struct fold *fold, uint32_t site, uint64_t ticks);

#endif
