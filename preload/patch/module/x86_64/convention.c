#include "patch/module/x86_64/convention.h"
#include "shared/format/trace_format.h"

#define DWARF_RBP 6
#define DWARF_RSP 7
#define MAX_FOLLOWED_INSTRUCTIONS 16
#define LOCK_PREFIX 0xf0
#define MOVE_TO_REGISTER_OPCODE 0x8b

#define READS_CALLER "it reads its own return address"

static bool leaves_straight_line(const struct instruction *instruction)
{
	return instruction_stops(instruction) || instruction->kind == KIND_CALL;
}

bool code_needs_flags(uintptr_t start, uintptr_t end)
{
	struct instruction instruction;

	for (int i = 0;
	     i < MAX_FOLLOWED_INSTRUCTIONS && instruction_decode(&instruction, start, end);
	     i++, start += instruction.bytes) {
		if (instruction.flags_read)
			return true;
		if (instruction.flags_written || leaves_straight_line(&instruction))
			break;
	}
	return false;
}

static bool accesses_stack(const struct instruction *instruction, uint8_t base)
{
	return instruction->base == base && !instruction->has_index &&
	       instruction->kind != KIND_LEA;
}

static uint8_t opcode_of(const struct instruction *instruction)
{
	return ((const uint8_t *)instruction->address)[instruction->modrm_offset - 1];
}

/* `lock or $0, (%rsp)` is a memory barrier, which changes nothing and learns nothing. */
static bool is_barrier(const struct instruction *instruction)
{
	return *(const uint8_t *)instruction->address == LOCK_PREFIX;
}

bool instruction_uses_return_address(const struct instruction *instruction,
				     struct frame_address frame)
{
	return (frame.base == DWARF_RSP || frame.base == DWARF_RBP) &&
	       accesses_stack(instruction, frame.base == DWARF_RSP ? RSP : RBP) &&
	       instruction->displacement == frame.offset - WORD_BYTES && !is_barrier(instruction);
}

static int64_t bytes_pushed_by(const struct instruction *instruction)
{
	if (instruction->adds_to_stack_pointer)
		return -instruction->immediate;
	return instruction->kind == KIND_PUSH  ? WORD_BYTES
	       : instruction->kind == KIND_POP ? -WORD_BYTES
					       : 0;
}

/* Follows the first instructions, for which unwind information may be missing or untrue. */
static const char *opening_refusal(uintptr_t at, uintptr_t end)
{
	struct frame_address frame = { .base = DWARF_RSP, .offset = WORD_BYTES };
	struct instruction instruction;
	bool has_stored = false;

	for (int i = 0;
	     i < MAX_FOLLOWED_INSTRUCTIONS && instruction_decode(&instruction, at, end) &&
	     !leaves_straight_line(&instruction);
	     i++, at += instruction.bytes) {
		int64_t pushed_bytes = bytes_pushed_by(&instruction);
		bool loads = accesses_stack(&instruction, RSP) &&
			     opcode_of(&instruction) == MOVE_TO_REGISTER_OPCODE;

		if (instruction_uses_return_address(&instruction, frame) ||
		    (frame.offset += pushed_bytes) < WORD_BYTES)
			return READS_CALLER;
		if (loads && instruction.displacement < 0 && !has_stored)
			return "it expects data below the stack pointer";
		has_stored |= instruction.has_memory && !loads;
		/* Any other use of the stack pointer may have changed it. */
		if (!pushed_bytes && instruction.base != RSP &&
		    instruction_registers(&instruction) & 1 << RSP)
			break;
		if (instruction.kind == KIND_LEA && instruction.base == RSP)
			break;
	}
	return NULL;
}

static bool begins_with_return_address(const struct range *range, uint32_t facts)
{
	struct frame_rules rules;

	if (!range->unwind_record)
		return facts & (RANGE_CALLED | RANGE_RETURNS);
	return frame_rules_init(&rules, range->unwind_record) && rules.address.base == DWARF_RSP &&
	       rules.address.offset == WORD_BYTES;
}

const char *convention_refusal(const struct survey *survey, const struct range *range)
{
	uint32_t facts = survey_of(survey, range)->facts;
	uintptr_t end = range_end(range);

	if (facts & RANGE_UNDECODABLE)
		return "it holds data, or instructions that the decoder does not know";
	if (facts & RANGE_FALLEN_INTO)
		return "the code before it runs into it";
	if (!begins_with_return_address(range, facts))
		return "it is entered without a call";
	if (facts & RANGE_ODD)
		return REFUSAL_OWN_CONVENTION;
	if (facts & RANGE_READS_CALLER)
		return READS_CALLER;
	if (successors_read_caller(survey, range))
		return "it jumps to code that reads its return address";
	/* What follows a call that never returns belongs to some other path. */
	if (code_needs_flags(range->start, end) ||
	    (facts & RANGE_RETURNS_FLAGS && facts & RANGE_RETURNS))
		return "it takes or returns a value in the flags";
	return opening_refusal(range->start, end);
}
