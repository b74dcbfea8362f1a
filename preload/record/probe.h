/*
 * The general probe: all that the assembly probes do, and all that they leave out. It runs between
 * a caller and its callee, with the vector registers still live.
 */
#ifndef TSCPROF_RECORD_PROBE_H
#define TSCPROF_RECORD_PROBE_H

#include "record/stacks.h"
#include "run/clock.h"
#include "run/run.h"

struct probe_route {
	uintptr_t destination;
	uintptr_t way; /* GO_STRAIGHT and its kin */
};

void probe_init(void);

/* From now on this process records no new call and reads no clock. Open calls end untimed. */
void probe_stop(void);

struct probe_route probe_enter(struct probe_frame *frame);

/* `ticks` is EVENT_UNSTAMPED if the clock has yet to be read. */
void probe_leave(struct probe_frame *frame, uint64_t ticks);

static inline bool probe_is_paused(void)
{
	uint32_t flag = __atomic_load_n(paused_flag, __ATOMIC_RELAXED);

	return flag &&
	       (flag != PAUSED_FLAG_WARY || __atomic_load_n(&run.header->paused, __ATOMIC_RELAXED));
}

/* Returns false if the thread has no ring. */
static inline bool probe_record_entry(uint64_t tag)
{
	if (__builtin_expect(reading_count, 0))
		recorder_append_counters(BEFORE_CALL);

	struct trace_event *slot = recorder_claim(tag);

	if (__builtin_expect(!slot, 0))
		return false;
	if (event_stack(tag) && event_kind(tag) == EVENT_ENTER)
		*stacks_entry_of(tag) = slot;
	slot->ticks = clock_begin();
	return true;
}

/* An exit has two halves, so that what is noted between them is in none of the call's counts. */
static inline void probe_begin_exit(void)
{
	if (__builtin_expect(reading_count, 0))
		recorder_append_counters(AFTER_CALL);
}

static inline void probe_finish_exit(uint64_t tag, uint64_t ticks)
{
	recorder_append((struct trace_event){ tag, ticks });
	recorder_settle();
}

static inline void probe_record_exit(uint64_t tag, uint64_t ticks)
{
	probe_begin_exit();
	probe_finish_exit(tag, ticks);
}

#endif
