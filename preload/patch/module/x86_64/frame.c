#include "patch/module/x86_64/frame.h"
#include "base/memory.h"
#include "shared/format/trace_format.h"

#define LOCK_PREFIX 0xf0
#define LEAVE_OPCODE 0xc9
/* A frame pointer points at the caller's, which was pushed below the return address. */
#define FRAME_POINTER_DEPTH (2 * WORD_BYTES)

/* ---- One instruction ---- */

static int32_t as_depth(int64_t bytes)
{
	return bytes == (int32_t)bytes ? (int32_t)bytes : DEPTH_UNKNOWN;
}

static int32_t deeper(int32_t depth, int64_t bytes)
{
	return depth == DEPTH_UNKNOWN ? DEPTH_UNKNOWN : as_depth(depth + bytes);
}

static int32_t depth_of(struct frame frame, uint8_t number)
{
	return number == RSP ? frame.stack_depth : number == RBP ? frame.base_depth : DEPTH_UNKNOWN;
}

/* Of the place that its memory operand names. */
static int32_t operand_depth(struct frame frame, const struct instruction *instruction)
{
	return instruction->has_index
		       ? DEPTH_UNKNOWN
		       : deeper(depth_of(frame, instruction->base), -instruction->displacement);
}

struct frame frame_from_rule(struct frame_address rule)
{
	if (rule.base == ARCH_DWARF_STACK_POINTER)
		return (struct frame){ as_depth(rule.offset), DEPTH_UNKNOWN };
	if (rule.base == ARCH_DWARF_FRAME_POINTER)
		return (struct frame){ DEPTH_UNKNOWN, as_depth(rule.offset) };
	/* gcc describes a realigned stack so, and copies the return address to above rbp. */
	if (rule.frame_pointer_offset == FRAME_UNKNOWN_OFFSET)
		return (struct frame){ DEPTH_UNKNOWN, FRAME_POINTER_DEPTH };
	return (struct frame){ DEPTH_UNKNOWN, DEPTH_UNKNOWN };
}

/* Of the value that it writes to a register. */
static int32_t result_depth(struct frame frame, const struct instruction *instruction)
{
	return instruction->kind == KIND_LEA ? operand_depth(frame, instruction)
					     : depth_of(frame, instruction->copied);
}

struct frame frame_after(struct frame frame, const struct instruction *instruction)
{
	uint32_t written = instruction_written_registers(instruction);
	struct frame next = frame;

	if (*(const uint8_t *)instruction->address == LEAVE_OPCODE)
		return (struct frame){ deeper(frame.base_depth, -WORD_BYTES), DEPTH_UNKNOWN };
	if (instruction->adds_to_stack_pointer)
		next.stack_depth = deeper(frame.stack_depth, -instruction->immediate);
	else if (instruction->kind == KIND_PUSH || instruction->kind == KIND_POP)
		next.stack_depth =
			deeper(frame.stack_depth,
			       instruction->kind == KIND_PUSH ? WORD_BYTES : -WORD_BYTES);
	else if (written & 1 << RSP && instruction->kind != KIND_CALL)
		next.stack_depth = result_depth(frame, instruction);
	if (written & 1 << RBP)
		next.base_depth = instruction->copied == RSP &&
						  frame.stack_depth == DEPTH_UNKNOWN &&
						  frame.base_depth == DEPTH_UNKNOWN
					  ? FRAME_POINTER_DEPTH
					  : result_depth(frame, instruction);
	return next;
}

/* `lock or $0, (%rsp)` is a memory barrier, which changes nothing and learns nothing. */
static bool is_barrier(const struct instruction *instruction)
{
	return *(const uint8_t *)instruction->address == LOCK_PREFIX;
}

/* Whoever is given the frame pointer, or the return address's place, may read it there. */
static bool hands_on_frame(struct frame frame, const struct instruction *instruction)
{
	int32_t depth = result_depth(frame, instruction);
	bool is_frame_pointer = depth == FRAME_POINTER_DEPTH && instruction->copied == RBP;

	return (is_frame_pointer || depth == WORD_BYTES) &&
	       !(instruction_written_registers(instruction) & (1 << RSP | 1 << RBP));
}

uint32_t frame_facts(struct frame frame, const struct instruction *instruction)
{
	if (hands_on_frame(frame, instruction))
		return instruction->copied == RSP ? RANGE_SAVES_STACK_POINTER
						  : RANGE_HANDS_ON_FRAME;
	if (instruction->kind == KIND_POP && frame.stack_depth == WORD_BYTES)
		return RANGE_READS_CALLER;
	if (instruction->kind == KIND_LEA || is_barrier(instruction))
		return 0;
	return operand_depth(frame, instruction) == WORD_BYTES ? RANGE_READS_CALLER : 0;
}

bool frame_is_restored_from_copy(const struct range *range)
{
	struct instruction next;

	for (uintptr_t at = range->start; instruction_decode(&next, at, range_end(range));
	     at += next.bytes)
		if ((next.has_memory || next.copied != NO_REGISTER) &&
		    (next.kind == KIND_PLAIN || next.kind == KIND_LEA) &&
		    instruction_written_registers(&next) & 1 << RSP)
			return true;
	return false;
}

/* ---- Every path through a function ---- */

/*
 * Code is reached with a second frame where it follows a call that never returns, and with ever new
 * ones where a loop moves the stack pointer.
 */
#define MAX_FRAMES_PER_PLACE 4

struct place {
	uintptr_t address;
	struct frame frame;
};

struct paths {
	const struct survey *survey;
	const struct range *range;
	struct scratch_array waiting; /* of struct place */
	struct word_table frames; /* by address and number: those that it has been reached with */
	struct frame deepest;	  /* at any indirect jump, or else anywhere */
	bool has_indirect_jump;
	uint32_t facts;
};

static uint64_t frame_word(struct frame frame)
{
	return (uint64_t)(uint32_t)frame.stack_depth << 32 | (uint32_t)frame.base_depth;
}

static void reach(struct paths *paths, uintptr_t address, struct frame frame)
{
	struct place *place;

	for (unsigned i = 0; i < 2 * MAX_FRAMES_PER_PLACE; i++) {
		uint64_t key = address * 2 * MAX_FRAMES_PER_PLACE + i;
		const struct word_entry *known = word_table_entry(&paths->frames, key);

		if (i == MAX_FRAMES_PER_PLACE)
			frame.stack_depth = DEPTH_UNKNOWN;
		if (known->key && known->value == frame_word(frame))
			return;
		if (known->key)
			continue;
		if (!word_table_add(&paths->frames, &memory_scratch, key, frame_word(frame)) ||
		    !(place = scratch_array_add(&paths->waiting, &memory_scratch, sizeof(*place))))
			break;
		*place = (struct place){ address, frame };
		return;
	}
	paths->facts |= RANGE_LOSES_FRAME;
}

/* A tail call leads to a function that is examined by itself. */
static void branch_to(struct paths *paths, uintptr_t target, struct frame frame)
{
	const struct job *job = paths->survey->job;

	if (!object_code_around(&job->object, target).start)
		return;

	const struct range *to = ranges_find(&job->ranges, target);

	if (to == paths->range || frame.stack_depth != WORD_BYTES || range_is_cold(to))
		reach(paths, target, frame);
}

static void note_depth(struct paths *paths, struct frame frame,
		       const struct instruction *instruction)
{
	bool is_indirect_jump =
		instruction->kind == KIND_JUMP && !instruction->target && instruction->base != RIP;
	/* As an unsigned number, an unknown depth is the greatest. */
	bool is_deeper = (uint32_t)frame.stack_depth >= (uint32_t)paths->deepest.stack_depth;

	if (is_indirect_jump ? is_deeper || !paths->has_indirect_jump
			     : is_deeper && !paths->has_indirect_jump)
		paths->deepest = frame;
	paths->has_indirect_jump |= is_indirect_jump;
}

/* Beside a frame pointer, the stack pointer serves only for what lies at the frame's far end. */
static bool is_lost(struct frame frame, const struct instruction *instruction)
{
	return instruction->base == RSP && frame.stack_depth == DEPTH_UNKNOWN &&
	       frame.base_depth == DEPTH_UNKNOWN;
}

static void follow(struct paths *paths, struct place place)
{
	const struct range *range = ranges_find(&paths->survey->job->ranges, place.address);
	uintptr_t end = place.address < range_end(range) ? range_end(range) : range_limit(range);
	struct frame frame = place.frame;
	struct instruction instruction;

	for (uintptr_t at = place.address; instruction_decode(&instruction, at, end);
	     at += instruction.bytes) {
		*survey_at(paths->survey, at) |= BYTE_FOLLOWED;
		paths->facts |= frame_facts(frame, &instruction);
		paths->facts |= is_lost(frame, &instruction) ? RANGE_LOSES_FRAME : 0;
		note_depth(paths, frame, &instruction);
		frame = frame_after(frame, &instruction);
		if (instruction.target && instruction.kind != KIND_CALL)
			branch_to(paths, instruction.target, frame);
		if (instruction.kind == KIND_CONDITIONAL && instruction_end(&instruction) < end)
			reach(paths, instruction_end(&instruction), frame);
		if (instruction.kind == KIND_CONDITIONAL || instruction_stops(&instruction))
			return;
	}
}

static void follow_all_from(struct paths *paths, uintptr_t address, struct frame frame)
{
	reach(paths, address, frame);
	while (paths->waiting.count && !(paths->facts & RANGE_MAY_READ_CALLER))
		follow(paths, ((struct place *)paths->waiting.items)[--paths->waiting.count]);
}

uint32_t frame_facts_of_paths(const struct survey *survey, const struct range *range)
{
	struct frame at_entry = FRAME_AT_ENTRY;
	struct paths paths = { survey, range, .deepest = at_entry };
	struct instruction instruction;

	word_table_init(&paths.frames);
	follow_all_from(&paths, range->start, FRAME_AT_ENTRY);
	/* What no branch names is the case of a switch, which has the frame of the jump to it. */
	for (uintptr_t at = range->start; !(paths.facts & RANGE_MAY_READ_CALLER) &&
					  instruction_decode(&instruction, at, range_end(range));
	     at += instruction.bytes)
		if (!(*survey_at(survey, at) & BYTE_FOLLOWED) && instruction.kind != KIND_NOP)
			follow_all_from(&paths, at, paths.deepest);
	word_table_deinit(&paths.frames, &memory_scratch);
	scratch_array_deinit(&paths.waiting, &memory_scratch);
	return paths.facts;
}
