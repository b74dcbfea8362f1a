/*
 * Appends events to the calling thread's ring. Safe from signal handlers, which may interrupt any
 * of it. The usual path takes no lock, makes no system call and writes no shared cache line.
 */
#ifndef TSCPROF_RECORD_RECORDER_H
#define TSCPROF_RECORD_RECORDER_H

#include "arch/arch.h"
#include "arch/layout.h"
#include "counters/counters.h"
#include "record/pacer.h"
#include "record/ring.h"
#include "record/spell.h"
#include "shared/format/event.h"
#include "stacks/capture.h"

#define CACHE_LINE_PAIR_BYTES 128

#define RECORDER_ENTRY_COUNT 32

/* A forked child finds its recorders zeroed, so that it never writes to its parent's rings. */
struct recorder {
	uintptr_t countdown_shift;  /* from no_countdowns to its own; 0 while it skips no calls */
	struct trace_event *cursor; /* the slot to try next; NULL sends every probe the slow way */
	uintptr_t entry_mask;	    /* These two and `entries` are described in stacks.h. */
	uintptr_t entry_shift;
	uint64_t owed_ticks;	   /* the profiler's own time, not yet noted in the ring */
	uint64_t discounted_ticks; /* all that it has ever owed */
	bool is_in_use;
	bool has_ended;	  /* Its thread is known to have exited. */
	bool has_no_ring; /* None could be had, and this thread has stopped asking. */
	bool has_asked_for_entries;
	uint32_t tid;	 /* 0 if a vfork child was the first to record */
	uint64_t number; /* as in struct trace_thread */
	const struct trace_event *entries[RECORDER_ENTRY_COUNT];
	struct stack_taker stack_taker;
	uintptr_t thread_pointer;
	uint64_t next_search_ticks; /* It does not look for migrants again before this. */
	struct recorder *next;
	struct recorder
		*predecessor; /* an ended thread's, whose ring this one has begun to close */
	struct pacer pacer;
	struct spell spell;
	struct ring ring;
	struct counters counters;
} __attribute__((aligned(CACHE_LINE_PAIR_BYTES)));
LAYOUT_ASSERT(recorder, cursor, RECORDER_CURSOR);
LAYOUT_ASSERT(recorder, entry_mask, RECORDER_ENTRY_MASK);
LAYOUT_ASSERT(recorder, entry_shift, RECORDER_ENTRY_SHIFT);
LAYOUT_ASSERT(recorder, entries, RECORDER_ENTRIES);
LAYOUT_ASSERT(recorder, countdown_shift, RECORDER_COUNTDOWN_SHIFT);

/* Never NULL. A thread that has not recorded yet shares one whose cursor is NULL. */
extern __thread struct recorder *current_recorder __attribute__((visibility("hidden")));

struct trace_event *recorder_claim_slowly(uint64_t tag);

/* Returns a slot that holds this tag, for the caller to stamp, or NULL if there is no ring. */
static inline struct trace_event *recorder_claim(uint64_t tag)
{
	struct recorder *recorder = current_recorder;
	struct trace_event *slot = __atomic_load_n(&recorder->cursor, __ATOMIC_RELAXED);

	if (__builtin_expect(!slot || !arch_claim(&slot->tag, tag), 0))
		return recorder_claim_slowly(tag);
	__atomic_store_n(&recorder->cursor, slot + 1, __ATOMIC_RELAXED);
	return slot;
}

/* Call it after a claim has failed. */
enum trace_cause recorder_why_no_slot(void);

/* Whether the next event would need no C. A signal handler may change that. */
static inline bool recorder_has_room(void)
{
	const struct trace_event *slot = current_recorder->cursor;

	return slot && !slot->tag;
}

static inline void recorder_append(struct trace_event event)
{
	struct trace_event *slot = recorder_claim(event.tag);

	if (slot)
		slot->ticks = event.ticks;
}

void recorder_settle_slowly(void);

/* Call it after an exit or a note, whose slot may have taken time that belongs to no function. */
static inline void recorder_settle(void)
{
	if (__builtin_expect(current_recorder->owed_ticks != 0, 0))
		recorder_settle_slowly();
}

/* Notes the counters' readings for the entry or exit that follows. The run must have some. */
void recorder_append_counters(enum call_side side);

/*
 * The start of work whose time and counts belong to no function. A detour on the way discounts
 * itself, and so is left out of this.
 */
struct discount {
	uint64_t start_ticks;
	uint64_t earlier_ticks; /* the recorder's `discounted_ticks` at the start */
	struct counter_mark counts;
};

/* Work of our own in the program's thread: a critical section that is discounted. */
void detour_run(void (*work)(void *context), void *context);
/* For between an exit's stamp and its slot: the time is noted by the next recorder_settle(). */
void detour_run_before_exit(void (*work)(void *context), void *context);

/* When work that began at these ticks is to pause, if it can, and let the thread go on. */
uint64_t slice_deadline(uint64_t start_ticks);

/* For work that the program would have done too, but that belongs to no function. */
void discount_begin(struct discount *discount);
/* Returns the ticks that it discounted. */
uint64_t discount_end(const struct discount *discount);
/* The same, but the time is noted by the next recorder_settle(). */
uint64_t discount_end_before_exit(const struct discount *discount);
/* Ends it, and leaves the ticks that it returns to the caller. */
uint64_t discount_measure(const struct discount *discount);

/* The next recorder_settle() notes them. */
static inline void recorder_owe(uint64_t ticks)
{
	current_recorder->owed_ticks += ticks;
	current_recorder->discounted_ticks += ticks;
}

/* ---- recorders.c: a process's recorders. Use these only inside a critical section. ---- */

struct process;

bool recorders_init(uintptr_t main_pointer);

/* Gives the calling thread a recorder with an open ring. Returns its next slot, or NULL. */
struct trace_event *recorder_attach(void);

/* Call it at each stop. */
void recorder_retire_predecessor(struct recorder *recorder, uint64_t deadline_ticks);

/*
 * Closes the rings of the calling thread and of those that have exited. If the ending `may_fail`,
 * a thread with open calls keeps its ring, and only its cursor is cleared.
 */
void recorders_release(struct process *process, bool may_fail);

/* Call it before a fold: see shared/fold/migrants.h. */
void recorder_find_migrants(struct recorder *recorder);

/* For where the kernel does not wipe memory at a fork. */
void recorder_forget(void);

void recorders_name_thread(uintptr_t thread_pointer, const char *name);

#endif
