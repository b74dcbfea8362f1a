/* Decides which of a function's first instructions must make way for a jump. */
#ifndef TSCPROF_PATCH_MODULE_X86_64_HEAD_H
#define TSCPROF_PATCH_MODULE_X86_64_HEAD_H

#include "patch/module/x86_64/survey.h"

struct head {
	uintptr_t function;
	uintptr_t function_end;
	uintptr_t start; /* where the jump goes: after any endbr64 */
	size_t count;
	struct instruction instructions[HEAD_BYTES];
};

/* The first `count` instructions of a head. */
struct displacement {
	size_t count;
	uintptr_t end;
	bool is_padding; /* All are nops. */
	bool is_costly;	 /* A call or a loop is among them, which is better left in place. */
};

void head_decode(struct head *head, uintptr_t function, uintptr_t function_end);

/* Returns why a jump of this size cannot be written, or NULL. */
const char *head_make_room(const struct head *head, const struct survey *survey, size_t jump_bytes,
			   struct displacement *displacement);

/* Whether these bytes are padding that nothing uses or leads to. */
bool padding_is_free(const struct survey *survey, uintptr_t start, uintptr_t end);

#endif
