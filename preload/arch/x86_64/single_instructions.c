/* Recognises calls by their bytes, without a decoder and without vector registers. */
#include "arch/arch.h"
#include <string.h>

#define CALL_OPCODE 0xe8
#define JUMP_OPCODE 0xe9
#define INDIRECT_OPCODE 0xff
#define MODRM_CALL 0x15
#define MODRM_JUMP 0x25
#define BND_PREFIX 0xf2
#define LOAD_EAX_OPCODE 0xb8
#define SHORT_JUMP_OPCODE 0xeb
#define ESCAPE_OPCODE 0x0f
#define LONG_CONDITIONAL_OPCODE 0x80
#define CONDITION_MASK 0x0f
#define SHORT_BYTES 2
#define DIRECT_BYTES 5
#define INDIRECT_BYTES 6

static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };

static uintptr_t relative_operand(uintptr_t instruction_end)
{
	int32_t distance;

	__builtin_memcpy(&distance, (const void *)(instruction_end - sizeof(distance)),
			 sizeof(distance));
	return instruction_end + distance;
}

struct arch_branch arch_call_before(uintptr_t address, uintptr_t start)
{
	const uint8_t *code = (const uint8_t *)address;

	if (address - start < INDIRECT_BYTES)
		return (struct arch_branch){ 0 };
	if (code[-DIRECT_BYTES] == CALL_OPCODE)
		return (struct arch_branch){ .target = relative_operand(address) };
	if (code[-INDIRECT_BYTES] == INDIRECT_OPCODE && code[1 - INDIRECT_BYTES] == MODRM_CALL)
		return (struct arch_branch){ .slot = relative_operand(address) };
	return (struct arch_branch){ 0 };
}

struct arch_branch arch_branch_at(uintptr_t address, uintptr_t end)
{
	const uint8_t *code = (const uint8_t *)address;

	if (end - address >= DIRECT_BYTES && (*code == CALL_OPCODE || *code == JUMP_OPCODE))
		return (struct arch_branch){ .target = relative_operand(address + DIRECT_BYTES) };
	if (end - address >= INDIRECT_BYTES && *code == INDIRECT_OPCODE &&
	    (code[1] == MODRM_CALL || code[1] == MODRM_JUMP))
		return (struct arch_branch){ .slot = relative_operand(address + INDIRECT_BYTES) };
	return (struct arch_branch){ 0 };
}

struct arch_branch arch_jump_at(uintptr_t address, uintptr_t end)
{
	const uint8_t *code = (const uint8_t *)address;

	if (end - address < SHORT_BYTES)
		return (struct arch_branch){ 0 };
	if (*code == SHORT_JUMP_OPCODE)
		return (struct arch_branch){ .target = address + SHORT_BYTES + (int8_t)code[1] };
	if (*code == ESCAPE_OPCODE && (code[1] & ~CONDITION_MASK) == LONG_CONDITIONAL_OPCODE &&
	    end - address > DIRECT_BYTES)
		return (struct arch_branch){ .target =
						     relative_operand(address + 1 + DIRECT_BYTES) };
	if (*code == JUMP_OPCODE || (*code == INDIRECT_OPCODE && code[1] == MODRM_JUMP))
		return arch_branch_at(address, end);
	return (struct arch_branch){ 0 };
}

uintptr_t arch_plt_slot(uintptr_t address, uintptr_t end)
{
	if (end - address > sizeof(endbr64) &&
	    !memcmp((const void *)address, endbr64, sizeof(endbr64)))
		address += sizeof(endbr64);
	address += *(const uint8_t *)address == BND_PREFIX;

	uintptr_t slot = arch_branch_at(address, end).slot;

	return slot && ((const uint8_t *)address)[1] == MODRM_JUMP ? slot : 0;
}

static bool jumps_straight_to(uintptr_t address, uintptr_t end, uintptr_t target)
{
	static const uint8_t jmpabs[] = { 0xd5, 0x00, 0xa1 };
	const uint8_t *code = (const uint8_t *)address;

	if (end - address < sizeof(jmpabs) + sizeof(target))
		return false;
	if (*code == JUMP_OPCODE)
		return relative_operand(address + DIRECT_BYTES) == target;
	return !memcmp(code, jmpabs, sizeof(jmpabs)) &&
	       !memcmp(code + sizeof(jmpabs), &target, sizeof(target));
}

struct arch_code_edit arch_plt_repair(uintptr_t jump, uintptr_t slot, uintptr_t start,
				      uintptr_t end)
{
	uintptr_t target = *(const uintptr_t *)slot;

	/* Unless branches are tracked, the loader has also written over the entry's endbr64. */
	if (jump - start >= sizeof(endbr64) &&
	    jumps_straight_to(jump - sizeof(endbr64), end, target))
		jump -= sizeof(endbr64);
	else if (!jumps_straight_to(jump, end, target))
		return (struct arch_code_edit){ 0 };

	struct arch_code_edit edit = { jump, INDIRECT_BYTES, { INDIRECT_OPCODE, MODRM_JUMP } };
	int32_t distance = (int32_t)(slot - jump - INDIRECT_BYTES);

	__builtin_memcpy(edit.code + INDIRECT_BYTES - sizeof(distance), &distance,
			 sizeof(distance));
	return edit;
}

/* The two bytes of `syscall` occur by chance, so the load of its number must come just before. */
bool arch_is_system_call(uintptr_t address, uintptr_t end)
{
	static const uint8_t after_number[] = { 0, 0, 0x0f, 0x05 };
	const uint8_t *code = (const uint8_t *)address;
	const size_t number_end = 1 + sizeof(uint16_t);

	return end - address >= number_end + sizeof(after_number) && *code == LOAD_EAX_OPCODE &&
	       !memcmp(code + number_end, after_number, sizeof(after_number));
}
