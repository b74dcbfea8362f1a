/* The room for one function's moved instructions, as arch/moved_code.h describes it. */
#ifndef TSCPROF_PATCH_MODULE_X86_64_CELL_H
#define TSCPROF_PATCH_MODULE_X86_64_CELL_H

#include "arch/moved_code.h"
#include <stddef.h>
#include <stdint.h>

struct cell {
	uint8_t code[MOVED_CODE_BYTES];
	uint8_t marks[MOVED_CODE_BYTES];
	uintptr_t origin;
};
_Static_assert(sizeof(struct cell) == MOVED_CELL_BYTES, "MOVED_CELL_BYTES");
_Static_assert(offsetof(struct cell, origin) == MOVED_ORIGIN, "MOVED_ORIGIN");

#endif
