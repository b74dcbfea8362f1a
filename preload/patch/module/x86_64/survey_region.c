/* Decodes one range from end to end. */
#include "elf/unwind_table.h"
#include "patch/module/x86_64/convention.h"
#include "patch/module/x86_64/survey.h"

#define INT3_OPCODE 0xcc

struct walk {
	const struct survey *survey;
	uintptr_t start;
	uintptr_t end;
	uint16_t facts; /* of the range */
	bool jumps_indirectly;
	bool runs_on;	/* The last instruction but for nops neither stops nor calls. */
	bool has_ended; /* It stops. A call may only be hoped not to return. */
};

static void mark_target(struct walk *walk, const struct instruction *branch)
{
	uintptr_t target = branch->target;

	if (!object_holds_code(&walk->survey->job->object, target))
		return;
	if (target < walk->start || target >= walk->end) {
		*survey_at(walk->survey, target) |= BYTE_ENTERED;
		walk->facts |= branch->kind == KIND_CALL ? 0 : RANGE_JUMPS_OUT;
	} else if (branch->kind == KIND_CALL) {
		walk->facts |= target == walk->start ? 0 : RANGE_ODD;
	} else if (instruction_end(branch) > walk->start + HEAD_BYTES) {
		*survey_at(walk->survey, target) |= BYTE_LOOPED_TO;
	}
}

static void mark_instruction(struct walk *walk, const struct instruction *instruction)
{
	*survey_at(walk->survey, instruction->address) |= BYTE_INSTRUCTION;
	if (instruction->target)
		mark_target(walk, instruction);
	else if (instruction->kind == KIND_JUMP && instruction->base != RIP)
		walk->jumps_indirectly = true;
	if (instruction->kind == KIND_RETURN)
		walk->facts |= RANGE_RETURNS;
	if (instruction->kind == KIND_ODD_RETURN)
		walk->facts |= RANGE_ODD;
	if (instruction->kind != KIND_NOP) {
		walk->has_ended = instruction_stops(instruction);
		walk->runs_on = !walk->has_ended && instruction->kind != KIND_CALL;
	}
}

/* `range` is NULL for code that nothing describes. */
static void walk_code(struct walk *walk, const struct range *range)
{
	struct frame_rules rules;
	struct instruction instruction;
	bool has_rules =
		range && range->unwind_record && frame_rules_init(&rules, range->unwind_record);

	for (uintptr_t at = walk->start; at < walk->end;) {
		if (!instruction_decode(&instruction, at, walk->end)) {
			walk->facts |= RANGE_UNDECODABLE;
			walk->has_ended = false;
			at++;
			continue;
		}
		mark_instruction(walk, &instruction);
		if (has_rules && instruction.has_memory) {
			frame_rules_advance(&rules, at - walk->start - range->unwind_offset);
			if (instruction_uses_return_address(&instruction, rules.address))
				walk->facts |= RANGE_READS_CALLER;
		}
		at += instruction.bytes;
	}
}

/* Linkers fill with nops, traps, or between sections with zeroes. */
static uintptr_t skip_filler(uintptr_t at, uintptr_t limit)
{
	struct instruction instruction;

	while (at < limit) {
		if (*(const uint8_t *)at == 0 || *(const uint8_t *)at == INT3_OPCODE)
			at++;
		else if (instruction_decode(&instruction, at, limit) &&
			 instruction.kind == KIND_NOP)
			at += instruction.bytes;
		else
			break;
	}
	return at;
}

/* Code without a size, such as the C runtime's, ends where only filler follows a jump or return. */
static uintptr_t find_end(uintptr_t at, uintptr_t limit)
{
	struct instruction instruction;

	while (instruction_decode(&instruction, at, limit)) {
		at += instruction.bytes;
		if (instruction_stops(&instruction)) {
			uintptr_t next = skip_filler(at, limit);

			if (next == limit)
				return at;
			at = next;
		}
	}
	return limit;
}

/* Returns whether the next range can be reached by running on. */
static bool survey_gap(struct walk last, uintptr_t limit)
{
	uintptr_t start = skip_filler(last.end, limit);

	if (start < limit) {
		last = (struct walk){ last.survey, start, .end = find_end(start, limit) };
		walk_code(&last, NULL);
	}
	for (uintptr_t at = last.end; last.has_ended && at < limit; at++)
		*survey_at(last.survey, at) |= BYTE_FREE;
	return last.runs_on;
}

void survey_range(const struct survey *survey, const struct range *range)
{
	const struct ranges *ranges = &survey->job->ranges;

	if (*survey_at(survey, range->start) & RANGE_SURVEYED)
		return;

	struct walk walk = { survey, range->start, range_end(ranges, range),
			     .facts = RANGE_SURVEYED };
	uintptr_t limit = range_limit(ranges, range);

	walk_code(&walk, range);
	if (walk.jumps_indirectly)
		survey_jump_tables(survey, walk.start, walk.end);
	*survey_at(survey, range->start) |= walk.facts;
	if (survey_gap(walk, limit))
		*survey_at(survey, limit) |= RANGE_FALLEN_INTO;
}
