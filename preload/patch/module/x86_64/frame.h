/* Finds the code that reaches for its function's return address, with or without unwind rules. */
#ifndef TSCPROF_PATCH_MODULE_X86_64_FRAME_H
#define TSCPROF_PATCH_MODULE_X86_64_FRAME_H

#include "elf/unwind_table.h"
#include "patch/module/x86_64/survey.h"

/* How far each register lies below the caller's stack pointer, in bytes. */
struct frame {
	int32_t stack_depth;
	int32_t base_depth; /* of rbp */
};

/* In place of a depth: the register is not known to point into the frame. */
#define DEPTH_UNKNOWN INT32_MIN

#define FRAME_AT_ENTRY ((struct frame){ WORD_BYTES, DEPTH_UNKNOWN })

struct frame frame_from_rule(struct frame_address rule);

/* The frame once the instruction has run. */
struct frame frame_after(struct frame frame, const struct instruction *instruction);

/* Returns RANGE_READS_CALLER, RANGE_HANDS_ON_FRAME, RANGE_SAVES_STACK_POINTER or 0. */
uint32_t frame_facts(struct frame frame, const struct instruction *instruction);

/* Assembly that aligns its stack keeps the stack pointer of its entry only in order to do this. */
bool frame_is_restored_from_copy(const struct range *range);

/* The facts of a whole function that has no unwind rules, by following each path through it. */
uint32_t frame_facts_of_paths(const struct survey *survey, const struct range *range);

#endif
