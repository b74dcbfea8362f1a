/* Works out the few DWARF expressions that unwind tables hold. It never faults. */
#ifndef TSCPROF_ELF_UNWIND_EXPRESSION_H
#define TSCPROF_ELF_UNWIND_EXPRESSION_H

#include "elf/stack_walk.h"

struct expression_input {
	const struct stack_cursor *cursor;
	struct stack_bounds *bounds;
	uint64_t return_column;
	uintptr_t frame_address; /* what the expression's stack begins with */
	unsigned read_count;	 /* These two say which words of memory it has read. */
	uintptr_t last_read;
};

/* `block` begins with its length. Returns false at an unknown operation or unreadable memory. */
bool unwind_expression_run(const uint8_t *block, struct expression_input *input, uintptr_t *result);

#endif
