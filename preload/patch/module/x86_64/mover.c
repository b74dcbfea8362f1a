#include "patch/module/x86_64/mover.h"
#include <string.h>

#define UNMOVABLE "its first instructions cannot be moved"

#define REX_W 0x48
#define REX_R_BIT 0x04
#define LOAD_CONSTANT_OPCODE 0xb8
#define LOAD_RAX_OPCODE 0xa1
#define STORE_OPCODE 0x89
#define LOAD_OPCODE 0x8b
#define STORE_CONSTANT_OPCODE 0xc7
#define CALL_OPCODE 0xe8
#define INT3_OPCODE 0xcc
#define SHORT_CONDITIONAL_OPCODE 0x70
#define OPPOSITE_CONDITION 1
#define MODRM_REGISTER_SHIFT 3
#define MODRM_REGISTER_MASK 0x38
#define MODRM_BASE_AND_32_BITS 0x80
#define MODRM_SIB_AND_8_BITS 0x44
#define SIB_RSP 0x24
#define JUMP_EXTENSION (4 << MODRM_REGISTER_SHIFT)

/* The far end of the red zone, which no signal handler touches. */
#define SAVED_REGISTER_SLOT (-128)
#define DESTINATION_SLOT (-120)

struct mover {
	const struct head *head;
	const struct displacement *displacement;
	struct cell *cell;
	size_t used; /* may exceed the cell, of which the rest is then not written */
	uint8_t mark;
	bool uses_red_zone;
	size_t places[HEAD_BYTES]; /* in the cell, by offset in the function */
};

static void emit(struct mover *mover, const void *bytes, size_t count)
{
	if (mover->used + count <= MOVED_CODE_BYTES) {
		memcpy(mover->cell->code + mover->used, bytes, count);
		memset(mover->cell->marks + mover->used, mover->mark, count);
	}
	mover->used += count;
}

#define EMIT(mover, ...) \
	emit(mover, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* Returns false unless the address is near an instruction that ends `bytes` from here. */
static bool distance_to(const struct mover *mover, size_t bytes, uintptr_t address,
			int32_t *distance)
{
	intptr_t whole = (intptr_t)(address - (uintptr_t)mover->cell->code - mover->used - bytes);

	*distance = (int32_t)whole;
	return *distance == whole;
}

static void emit_jump(struct mover *mover, uintptr_t target)
{
	int32_t distance;

	if (distance_to(mover, JUMP_BYTES, target, &distance)) {
		EMIT(mover, JUMP_OPCODE);
		emit(mover, &distance, sizeof(distance));
	} else {
		EMIT(mover, INDIRECT_OPCODE, MODRM_JUMP_RIP, 0, 0, 0, 0);
		emit(mover, &target, sizeof(target));
	}
}

static void emit_stack_move(struct mover *mover, uint8_t opcode, uint8_t number, int8_t slot)
{
	EMIT(mover, REX_W, opcode, MODRM_SIB_AND_8_BITS | number << MODRM_REGISTER_SHIFT, SIB_RSP,
	     slot);
}

static void emit_constant(struct mover *mover, uint8_t number, uint64_t value)
{
	EMIT(mover, REX_W | number / 8, LOAD_CONSTANT_OPCODE | number % 8);
	emit(mover, &value, sizeof(value));
}

/* Points the operand at a borrowed register, of those that unwinding need not restore. */
static bool emit_with_borrowed_base(struct mover *mover, const struct instruction *instruction,
				    uint8_t *code)
{
	static const uint8_t borrowable[] = { RSI, RDI, RCX, RAX };
	uint32_t used = instruction_registers(instruction);
	uint8_t *modrm = code + instruction->modrm_offset;
	struct instruction changed;

	for (size_t i = 0; i < sizeof(borrowable) && !(used & 1 << RSP); i++) {
		uint8_t base = borrowable[i];

		*modrm = (*modrm & MODRM_REGISTER_MASK) | MODRM_BASE_AND_32_BITS | base;
		memset(modrm + 1, 0, sizeof(int32_t));
		if (used & 1 << base || mover->uses_red_zone ||
		    !instruction_decode(&changed, (uintptr_t)code,
					(uintptr_t)code + instruction->bytes) ||
		    changed.base != base)
			continue;
		emit_stack_move(mover, STORE_OPCODE, base, SAVED_REGISTER_SLOT);
		emit_constant(mover, base, instruction_operand(instruction));
		emit(mover, code, instruction->bytes);
		emit_stack_move(mover, LOAD_OPCODE, base, SAVED_REGISTER_SLOT);
		return true;
	}
	return false;
}

/* The callee would find the red zone dead too. */
static void emit_jump_through(struct mover *mover, uintptr_t pointer)
{
	emit_stack_move(mover, STORE_OPCODE, RAX, SAVED_REGISTER_SLOT);
	EMIT(mover, REX_W, LOAD_RAX_OPCODE);
	emit(mover, &pointer, sizeof(pointer));
	emit_stack_move(mover, STORE_OPCODE, RAX, DESTINATION_SLOT);
	emit_stack_move(mover, LOAD_OPCODE, RAX, SAVED_REGISTER_SLOT);
	EMIT(mover, INDIRECT_OPCODE, MODRM_SIB_AND_8_BITS | JUMP_EXTENSION, SIB_RSP,
	     (uint8_t)DESTINATION_SLOT);
}

/* `code` is a copy of the instruction, which may be changed. */
static bool emit_copy(struct mover *mover, const struct instruction *instruction, uint8_t *code)
{
	uintptr_t operand = instruction_operand(instruction);
	uint8_t *modrm = code + instruction->modrm_offset;
	int32_t distance;

	if (!operand) {
		emit(mover, code, instruction->bytes);
	} else if (distance_to(mover, instruction->bytes, operand, &distance)) {
		memcpy(modrm + 1, &distance, sizeof(distance));
		emit(mover, code, instruction->bytes);
	} else if (instruction->kind == KIND_JUMP || instruction->kind == KIND_CALL) {
		emit_jump_through(mover, operand);
	} else if (instruction->kind == KIND_LEA && (*code & ~REX_R_BIT) == REX_W) {
		emit_constant(mover,
			      (*modrm & MODRM_REGISTER_MASK) >> MODRM_REGISTER_SHIFT |
				      (*code & REX_R_BIT) << 1,
			      operand);
	} else {
		return emit_with_borrowed_base(mover, instruction, code);
	}
	return true;
}

/*
 * The callee gets the original return address. A real call makes room for it, so that the CPU
 * mispredicts this one return and not those of all callers.
 */
static bool emit_call(struct mover *mover, const struct instruction *call, uint8_t *code)
{
	uint64_t return_address = instruction_end(call);

	EMIT(mover, CALL_OPCODE, 1, 0, 0, 0, INT3_OPCODE);
	mover->mark |= 1 << MARK_PUSHED_BIT;
	for (size_t half = 0; half < sizeof(return_address); half += sizeof(uint32_t)) {
		EMIT(mover, STORE_CONSTANT_OPCODE, MODRM_SIB_AND_8_BITS, SIB_RSP, half);
		emit(mover, (const uint8_t *)&return_address + half, sizeof(uint32_t));
	}
	if (call->target) {
		emit_jump(mover, call->target);
		return true;
	}
	code[call->modrm_offset] =
		(code[call->modrm_offset] & ~MODRM_REGISTER_MASK) | JUMP_EXTENSION;
	return call->base != RSP && emit_copy(mover, call, code);
}

static void emit_branch(struct mover *mover, const struct instruction *branch)
{
	bool is_conditional = branch->kind == KIND_CONDITIONAL;
	uint8_t opcode =
		is_conditional ? SHORT_CONDITIONAL_OPCODE | branch->condition : SHORT_JUMP_OPCODE;
	size_t after = mover->used + SHORT_JUMP_BYTES;

	if (branch->target >= mover->head->function && branch->target < mover->displacement->end) {
		EMIT(mover, opcode, mover->places[branch->target - mover->head->function] - after);
		return;
	}
	if (is_conditional)
		EMIT(mover, opcode ^ OPPOSITE_CONDITION, 0);
	emit_jump(mover, branch->target);
	if (is_conditional && after <= MOVED_CODE_BYTES)
		mover->cell->code[after - 1] = mover->used - after;
}

static bool emit_instruction(struct mover *mover, const struct instruction *instruction)
{
	uint8_t code[MAX_INSTRUCTION_BYTES];

	memcpy(code, (const void *)instruction->address, instruction->bytes);
	mover->mark = instruction->address - mover->head->function;
	mover->places[mover->mark] = mover->used;
	if (instruction->kind == KIND_CALL)
		return emit_call(mover, instruction, code);
	if (instruction->target)
		emit_branch(mover, instruction);
	else if (instruction->kind != KIND_NOP)
		return emit_copy(mover, instruction, code);
	return true;
}

static bool emit_all(struct mover *mover)
{
	const struct instruction *first = mover->head->instructions;
	const struct instruction *last = first + mover->displacement->count - 1;

	mover->used = 0;
	for (const struct instruction *at = first; at <= last; at++)
		if (!emit_instruction(mover, at))
			return false;
	mover->mark = mover->displacement->end - mover->head->function;
	if (!instruction_stops(last) && last->kind != KIND_CALL)
		emit_jump(mover, mover->displacement->end);
	return mover->used <= MOVED_CODE_BYTES;
}

/* A branch into the middle of an instruction, as over a lock prefix, has no place in the cell. */
static bool has_whole_targets(const struct head *head, const struct displacement *displacement)
{
	uint64_t starts = 1;
	uint64_t targets = 0;

	for (const struct instruction *at = head->instructions;
	     at < head->instructions + displacement->count; at++) {
		starts |= 1ULL << (at->address - head->function);
		if (at->target >= head->function && at->target < displacement->end)
			targets |= 1ULL << (at->target - head->function);
	}
	return !(targets & ~starts);
}

const char *move_head(const struct head *head, const struct displacement *displacement,
		      bool has_shadow_stack, struct cell *cell)
{
	struct mover mover = { .head = head, .displacement = displacement, .cell = cell };

	if (has_shadow_stack && head->instructions[displacement->count - 1].kind == KIND_CALL)
		return "it begins with a call, which cannot be moved under a shadow stack";
	for (size_t i = 0; i < displacement->count; i++) {
		const struct instruction *instruction = &head->instructions[i];

		mover.uses_red_zone |= instruction->displacement < 0 &&
				       (instruction->base == RSP || instruction->base == RBP);
	}
	memset(cell->code, INT3_OPCODE, sizeof(cell->code));
	cell->origin = head->function;
	/* The first pass finds where forward branches lead. */
	for (int pass = 0; pass < 2; pass++)
		if (!emit_all(&mover))
			return UNMOVABLE;
	return has_whole_targets(head, displacement) ? NULL : UNMOVABLE;
}
