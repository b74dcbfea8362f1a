/*
 * Walks up the calling thread's stack by the objects' unwind tables. It takes no lock, is safe in a
 * signal handler, and stops at anything that it cannot read or does not know.
 */
#ifndef TSCPROF_ELF_STACK_WALK_H
#define TSCPROF_ELF_STACK_WALK_H

#include "elf/object.h"

/* The registers of a function that is in the middle of a call, or that a signal interrupted. */
struct stack_cursor {
	/* If it was interrupted, 1 past its next instruction. The byte before is always its own. */
	uintptr_t return_address;
	uintptr_t stack_pointer;
	uintptr_t frame_pointer;
	uintptr_t signal_context; /* where its other registers are, if it was interrupted; or 0 */
};

static inline uintptr_t stack_cursor_code_pointer(const struct stack_cursor *cursor)
{
	return cursor->return_address - !!cursor->signal_context;
}

/* Of the function that makes the call which a probe has caught. */
static inline struct stack_cursor stack_cursor_of_probe(const struct probe_frame *frame)
{
	return (struct stack_cursor){ arch_return_address(frame),
				      arch_stack_pointer(frame) + ARCH_CALL_PUSHES_BYTES,
				      frame->frame_pointer, 0 };
}

/* How the caller's frame is found. */
enum place_kind {
	PLACE_FROM_STACK_POINTER,
	PLACE_FROM_FRAME_POINTER,
	PLACE_UNDESCRIBED, /* No table covers it, so its frame pointer is taken on trust. */
	PLACE_COMPUTED,	   /* by expressions, which are not cached */
	PLACE_SIGNAL,	   /* A signal handler returns here. */
	PLACE_OUTERMOST,
	PLACE_DEAD_END,
	PLACE_NO_CODE,
};

/* What the code and its tables say about one return address. */
struct call_place {
	uintptr_t function;    /* that makes the call; 0 if no table says */
	uintptr_t called;      /* what the instruction names, behind any PLT entry or slot; or 0 */
	struct object *object; /* NULL for generated code */
	union {
		struct {
			int32_t frame_bytes;
			int16_t return_address_offset;
			int8_t frame_pointer_words;
			uint8_t kind; /* enum place_kind */
		};
		uint64_t rule;
	};
};

/*
 * What a thread knows to be readable. Its own stack lasts as long as it does. Any other may be
 * unmapped at any time, so the kernel is asked about those in each walk.
 */
struct stack_bounds {
	uintptr_t own_start;
	uintptr_t own_end;
	uintptr_t hole;	     /* The thread's own stack lies above this. */
	uintptr_t last_page; /* elsewhere, and in this walk */
};

static inline struct stack_bounds stack_bounds_from_top(uintptr_t own_top)
{
	return (struct stack_bounds){ .own_start = own_top, .own_end = own_top };
}

static inline bool stack_bounds_hold(const struct stack_bounds *bounds, uintptr_t address)
{
	return address - bounds->own_start < bounds->own_end - bounds->own_start;
}

void stack_bounds_extend(struct stack_bounds *bounds, uintptr_t stack_pointer);

static inline void stack_walk_begin(struct stack_bounds *bounds, const struct stack_cursor *cursor)
{
	bounds->last_page = 0;
	if (cursor->stack_pointer < bounds->own_start)
		stack_bounds_extend(bounds, cursor->stack_pointer);
}

bool stack_bounds_allow(struct stack_bounds *bounds, uintptr_t address, size_t bytes);

/* The words of memory that one step has depended on. Each is 0 if there was none. */
struct stack_reads {
	uintptr_t return_address;
	uintptr_t frame_pointer;
	uintptr_t frame_address;
	bool has_others;
};

/* For a process that is about to walk a lot. */
void stack_walk_prepare(void);

/* An object has been loaded or unloaded. That changes the epoch. */
void stack_walk_forget(void);
extern uint64_t stack_walk_epoch __attribute__((visibility("hidden")));

struct call_place stack_walk_place(uintptr_t return_address);

/* Moves the cursor to the caller of the function at `place`. */
bool stack_walk_step(struct stack_cursor *cursor, const struct call_place *place,
		     struct stack_bounds *bounds, struct stack_reads *reads);

/* Just the `called` of that place, which needs no unwind table. */
uintptr_t stack_walk_called(uintptr_t return_address);

#endif
