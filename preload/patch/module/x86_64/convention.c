#include "patch/module/x86_64/convention.h"
#include "patch/module/x86_64/frame.h"
#include "shared/format/trace_format.h"

#define MAX_FOLLOWED_INSTRUCTIONS 16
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

static uint8_t opcode_of(const struct instruction *instruction)
{
	return ((const uint8_t *)instruction->address)[instruction->modrm_offset - 1];
}

/* Follows the first instructions, for which unwind information may be untrue. */
static const char *opening_refusal(uintptr_t at, uintptr_t end)
{
	struct frame frame = FRAME_AT_ENTRY;
	struct instruction instruction;
	bool has_stored = false;

	for (int i = 0;
	     i < MAX_FOLLOWED_INSTRUCTIONS && frame.stack_depth != DEPTH_UNKNOWN &&
	     instruction_decode(&instruction, at, end) && !leaves_straight_line(&instruction);
	     i++, at += instruction.bytes) {
		bool loads = instruction.base == RSP && !instruction.has_index &&
			     opcode_of(&instruction) == MOVE_TO_REGISTER_OPCODE;

		if (frame_facts(frame, &instruction) & RANGE_READS_CALLER)
			return READS_CALLER;
		if (loads && instruction.displacement < 0 && !has_stored)
			return "it expects data below the stack pointer";
		has_stored |= instruction.has_memory && !loads;
		frame = frame_after(frame, &instruction);
		if (frame.stack_depth != DEPTH_UNKNOWN && frame.stack_depth < WORD_BYTES)
			return READS_CALLER;
	}
	return NULL;
}

static bool begins_with_return_address(const struct range *range, uint32_t facts)
{
	struct frame_rules rules;

	if (!range->unwind_record)
		return facts & (RANGE_CALLED | RANGE_RETURNS);
	return frame_rules_init(&rules, range->unwind_record) &&
	       rules.address.base == ARCH_DWARF_STACK_POINTER && rules.address.offset == WORD_BYTES;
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
	facts |= survey_frame_facts(survey, range);
	if (facts & RANGE_READS_CALLER)
		return READS_CALLER;
	if (facts & RANGE_HANDS_ON_FRAME)
		return "it takes its frame's address, through which its return address may be read";
	if (facts & RANGE_LOSES_FRAME)
		return "its use of the stack cannot be followed, so it may read its return address";
	if (successors_read_caller(survey, range))
		return "it jumps to code that reads its return address";
	/* What follows a call that never returns belongs to some other path. */
	if (code_needs_flags(range->start, end) ||
	    (facts & RANGE_RETURNS_FLAGS && facts & RANGE_RETURNS))
		return "it takes or returns a value in the flags";
	return opening_refusal(range->start, end);
}
