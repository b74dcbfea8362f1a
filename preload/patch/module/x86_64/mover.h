/* Rewrites displaced instructions so that they do the same from a cell, however far away it is. */
#ifndef TSCPROF_PATCH_MODULE_X86_64_MOVER_H
#define TSCPROF_PATCH_MODULE_X86_64_MOVER_H

#include "patch/module/x86_64/cell.h"
#include "patch/module/x86_64/head.h"

#define SHORT_JUMP_BYTES 2
#define JUMP_BYTES 5
#define INDIRECT_JUMP_BYTES 6
#define SHORT_JUMP_OPCODE 0xeb
#define JUMP_OPCODE 0xe9
#define INDIRECT_OPCODE 0xff
#define MODRM_JUMP_RIP 0x25

_Static_assert(HEAD_BYTES <= MARK_OFFSET_MASK, "a mark holds any offset in the head");

/* Fills the cell where it will run. Returns why it cannot, or NULL. */
const char *move_head(const struct head *head, const struct displacement *displacement,
		      bool has_shadow_stack, struct cell *cell);

#endif
