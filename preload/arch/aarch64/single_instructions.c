/* Recognises calls, one instruction at a time. */
#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

#define OP_B_OR_BL ENCODING(0x7c000000, 0x14000000)
#define OP_SVC ENCODING(0xffffffff, 0xd4000001)

/* The one register that a PLT entry loads its slot's page into. */
#define PLT_REGISTER 16

static bool holds(uintptr_t address, uintptr_t end, struct encoding encoding)
{
	return address % INSTRUCTION_BYTES == 0 && address + INSTRUCTION_BYTES <= end &&
	       instruction_is(*(const uint32_t *)address, encoding);
}

struct arch_branch arch_call_before(uintptr_t address, uintptr_t start)
{
	uintptr_t call = address - INSTRUCTION_BYTES;

	return call >= start && holds(call, address, OP_BL) ? arch_branch_at(call, address)
							    : (struct arch_branch){ 0 };
}

struct arch_branch arch_branch_at(uintptr_t address, uintptr_t end)
{
	return (struct arch_branch){ .target =
					     holds(address, end, OP_B_OR_BL)
						     ? instruction_callee((const uint32_t *)address)
						     : 0 };
}

struct arch_branch arch_jump_at(uintptr_t address, uintptr_t end)
{
	return holds(address, end, OP_BL) ? (struct arch_branch){ 0 }
					  : arch_branch_at(address, end);
}

/* This CPU's loader leaves the PLT as it is. */
struct arch_code_edit arch_plt_repair(uintptr_t jump, uintptr_t slot, uintptr_t start,
				      uintptr_t end)
{
	(void)jump, (void)slot, (void)start, (void)end;
	return (struct arch_code_edit){ 0 };
}

uintptr_t arch_plt_slot(uintptr_t address, uintptr_t end)
{
	const uint32_t *at = (const uint32_t *)address + holds(address, end, OP_HINT);

	if (!holds((uintptr_t)(at + 1), end, OP_LDR_OFFSET) || !instruction_page_of(at) ||
	    instruction_destination(*at) != PLT_REGISTER)
		return 0;
	return instruction_page_of(at) + instruction_immediate(at[1]) * sizeof(uint64_t);
}

bool arch_is_system_call(uintptr_t address, uintptr_t end)
{
	return holds(address, end, OP_SVC);
}
