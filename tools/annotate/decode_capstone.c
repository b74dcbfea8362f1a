#include "annotate/decoder.h"

#ifdef HAVE_CAPSTONE

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <string.h>

#define INSTRUCTION_BYTES 4
#define QUOTE(number) #number
#define LIBRARY_NAME(major) "libcapstone.so." QUOTE(major)

/* `bti` with any targets, which Capstone before version 5 reads as a hint. */
#define BTI_MASK 0xffffff3f
#define BTI 0xd503241f

/* Linked in, Capstone's tables of every CPU would add half to the start of each command. */
static struct {
	__typeof__(cs_open) *cs_open;
	__typeof__(cs_option) *cs_option;
	__typeof__(cs_disasm) *cs_disasm;
	__typeof__(cs_free) *cs_free;
	csh handle;
} capstone;

#define LOAD(library, name) (capstone.name = dlsym(library, #name))

static struct error *load_capstone(void)
{
	void *library = dlopen(LIBRARY_NAME(CS_API_MAJOR), RTLD_LAZY);

	if (!library || !LOAD(library, cs_open) || !LOAD(library, cs_option) ||
	    !LOAD(library, cs_disasm) || !LOAD(library, cs_free))
		return error_create("aarch64 code needs Capstone: %s", dlerror());
	if (capstone.cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone.handle))
		return error_create("this Capstone was built without aarch64");
	capstone.cs_option(capstone.handle, CS_OPT_DETAIL, CS_OPT_ON);
	return NULL;
}

static enum flow flow_of(const cs_insn *instruction)
{
	switch (instruction->id) {
	case ARM64_INS_BL:
	case ARM64_INS_BLR:
		return FLOW_CALL;
	case ARM64_INS_B:
		return instruction->detail->arm64.cc == ARM64_CC_INVALID ? FLOW_JUMP : FLOW_BRANCH;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		return FLOW_BRANCH;
	case ARM64_INS_BR:
		return FLOW_JUMP;
	case ARM64_INS_RET:
		return FLOW_RETURN;
	default:
		return instruction->id == ARM64_INS_BRK ? FLOW_TRAP : FLOW_ON;
	}
}

/* An address takes two instructions: `adrp` leaves its page in a register, for `add` or `ldr`. */
static uint64_t find_reference(const cs_insn *instruction, uint64_t pages[ARM64_REG_ENDING])
{
	const cs_arm64_op *operands = instruction->detail->arm64.operands;
	unsigned id = instruction->id;

	if (id == ARM64_INS_ADR)
		return operands[1].imm;
	if (id == ARM64_INS_ADRP)
		pages[operands[0].reg] = operands[1].imm;
	if (id == ARM64_INS_ADD && operands[2].type == ARM64_OP_IMM && pages[operands[1].reg])
		return pages[operands[1].reg] + operands[2].imm;
	if (id == ARM64_INS_LDR && operands[1].type == ARM64_OP_MEM && pages[operands[1].mem.base])
		return pages[operands[1].mem.base] + operands[1].mem.disp;
	return 0;
}

static void describe(const cs_insn *instruction, uint64_t *pages, struct decoded *decoded)
{
	const cs_arm64 *detail = &instruction->detail->arm64;
	const cs_arm64_op *last = &detail->operands[detail->op_count ? detail->op_count - 1 : 0];

	decoded->operation = instruction->id;
	decoded->flow = flow_of(instruction);
	decoded->is_padding = instruction->id == ARM64_INS_NOP;
	decoded->reference = find_reference(instruction, pages);
	if (decoded->flow != FLOW_ON && decoded->flow != FLOW_TRAP && last->type == ARM64_OP_IMM)
		decoded->target = last->imm;
	snprintf(decoded->text, sizeof(decoded->text), "%.*s%s%.*s", CS_MNEMONIC_SIZE,
		 instruction->mnemonic, *instruction->op_str ? " " : "",
		 (int)sizeof(decoded->text) - CS_MNEMONIC_SIZE - 2, instruction->op_str);
}

static struct error *decode(const uint8_t *code, size_t bytes, uint64_t address,
			    decoded_array *instructions)
{
	struct error *error = capstone.handle ? NULL : load_capstone();
	uint64_t pages[ARM64_REG_ENDING] = { 0 };

	for (size_t at = 0; !error && at + INSTRUCTION_BYTES <= bytes; at += INSTRUCTION_BYTES) {
		struct decoded decoded = { .address = address + at, .bytes = INSTRUCTION_BYTES };
		cs_insn *instruction;
		uint32_t word;

		memcpy(&word, code + at, sizeof(word));
		decoded.is_landing_pad = (word & BTI_MASK) == BTI;
		if (capstone.cs_disasm(capstone.handle, code + at, INSTRUCTION_BYTES,
				       decoded.address, 1, &instruction)) {
			describe(instruction, pages, &decoded);
			capstone.cs_free(instruction, 1);
		} else {
			snprintf(decoded.text, sizeof(decoded.text), ".inst 0x%08x", word);
		}
		ARRAY_ADD(instructions, decoded);
	}
	return error;
}

const struct decoder decoder_aarch64 = { "Capstone", decode, INSTRUCTION_BYTES };

#else

const struct decoder decoder_aarch64 = { .library = "Capstone" };

#endif
