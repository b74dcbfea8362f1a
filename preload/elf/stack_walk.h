/*
 * Walks up the calling thread's stack by the objects' unwind tables. It takes no lock, is safe in a
 * signal handler, and stops at anything that it cannot read or does not know.
 */
#ifndef TSCPROF_ELF_STACK_WALK_H
#define TSCPROF_ELF_STACK_WALK_H

#include <stdbool.h>
#include <stdint.h>

/* The registers of a function that is in the middle of a call. */
struct stack_cursor {
	uintptr_t return_address;
	uintptr_t stack_pointer;
	uintptr_t frame_pointer;
};

/* What the code and its tables say about one return address. */
struct call_place {
	uintptr_t function; /* that makes the call; 0 if the stack cannot be walked from here */
	uintptr_t called;   /* what the instruction names, behind any PLT entry or slot; or 0 */
	union {
		struct {
			int32_t frame_bytes;
			int16_t return_address_offset;
			int8_t frame_pointer_words;
			bool is_from_frame_pointer;
		};
		uint64_t rule;
	};
};

/* Stack memory that has been seen to be readable. All zeros is none. */
struct readable_stack {
	uintptr_t start;
	uintptr_t end;
};

/* Inside a critical section, before the first walk. Without it, walks work and are slow. */
void stack_walk_prepare(void);

/* An object has been loaded or unloaded. */
void stack_walk_forget(void);

struct call_place stack_walk_place(uintptr_t return_address);

/* Moves the cursor to the caller of the function at `place`. */
bool stack_walk_step(struct stack_cursor *cursor, const struct call_place *place,
		     struct readable_stack *readable);

/* Just the `called` of that place, which needs no unwind table. */
uintptr_t stack_walk_called(uintptr_t return_address);

#endif
