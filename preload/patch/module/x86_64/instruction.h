/* What patching needs to know of an instruction. Only instruction.c sees the decoder. */
#ifndef TSCPROF_PATCH_MODULE_X86_64_INSTRUCTION_H
#define TSCPROF_PATCH_MODULE_X86_64_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_INSTRUCTION_BYTES 15

/* General registers, numbered as instructions encode them. */
enum {
	RAX = 0,
	RCX = 1,
	RSP = 4,
	RBP = 5,
	RSI = 6,
	RDI = 7,
	RIP = 16,
	NO_REGISTER,
};

enum instruction_kind {
	KIND_PLAIN,
	KIND_NOP,
	KIND_LANDING, /* endbr64 */
	KIND_LEA,
	KIND_PUSH,
	KIND_POP,
	KIND_CONDITIONAL,
	KIND_CALL,
	KIND_PINNED, /* It works only where it is, or a kernel or debugger minds its address. */
	/* Nothing after these runs unless a branch leads there. */
	KIND_JUMP,
	KIND_RETURN,
	KIND_ODD_RETURN, /* far, or dropping arguments */
	KIND_TRAP,
};

struct instruction {
	uintptr_t address;
	uintptr_t target; /* of a direct branch; else 0 */
	int64_t immediate;
	int64_t displacement;
	uint32_t flags_read;
	uint32_t flags_written;
	uint8_t bytes;
	uint8_t kind;
	uint8_t condition;
	uint8_t modrm_offset;
	uint8_t base;	/* of its memory operand */
	uint8_t copied; /* the register that it copies whole, to another or to memory */
	bool has_memory;
	bool has_index;
	bool adds_to_stack_pointer; /* `immediate`, which is negated for a subtraction */
};

/* Between these two, decoding is several times faster, and takes some memory. */
void instructions_begin(void);
void instructions_end(void);

/* Fails unless the instruction ends by `limit`. */
bool instruction_decode(struct instruction *instruction, uintptr_t address, uintptr_t limit);

/* Bit r is set if it names or implies general register r. */
uint32_t instruction_registers(const struct instruction *instruction);
/* The same, for those that it may change. */
uint32_t instruction_written_registers(const struct instruction *instruction);

static inline uintptr_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->bytes;
}

static inline bool instruction_stops(const struct instruction *instruction)
{
	return instruction->kind >= KIND_JUMP;
}

/* The address that its rip-relative operand names, or 0. */
static inline uintptr_t instruction_operand(const struct instruction *instruction)
{
	return instruction->base == RIP ? instruction_end(instruction) + instruction->displacement
					: 0;
}

#endif
