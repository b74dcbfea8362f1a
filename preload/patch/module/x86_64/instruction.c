#include "patch/module/x86_64/instruction.h"
#include "base/memory.h"
#include <Zydis/Zydis.h>
#include <string.h>

#define MOD_NO_DISPLACEMENT 0
#define MOD_REGISTER 3
#define EXTENDED_REGISTERS 8
#define CONDITION_MASK 0x0f
#define SHORT_CONDITIONAL_OPCODE 0x70
#define MOVE_FROM_REGISTER_OPCODE 0x89
#define MOVE_TO_REGISTER_OPCODE 0x8b
#define ARITHMETIC_FLAGS                                                             \
	(ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF | \
	 ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

static const ZydisDecoder *decoder(void)
{
	static ZydisDecoder only;
	static bool is_ready;

	if (!is_ready)
		ZydisDecoderInit(&only, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	is_ready = true;
	return &only;
}

/* Unlike jrcxz, loop and xbegin, these have an opposite and a long form. */
static bool is_ordinary_conditional(const ZydisDecodedInstruction *decoded)
{
	return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
	       (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT
			? (decoded->opcode & ~CONDITION_MASK) == SHORT_CONDITIONAL_OPCODE
			: decoded->raw.imm[0].is_relative);
}

static enum instruction_kind kind_by_category(const ZydisDecodedInstruction *decoded)
{
	bool is_far = decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;

	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return is_ordinary_conditional(decoded) ? KIND_CONDITIONAL : KIND_PINNED;
	case ZYDIS_CATEGORY_CALL:
		return is_far ? KIND_PINNED : KIND_CALL;
	case ZYDIS_CATEGORY_RET:
		return decoded->mnemonic != ZYDIS_MNEMONIC_RET || is_far || decoded->raw.imm[0].size
			       ? KIND_ODD_RETURN
			       : KIND_RETURN;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		return KIND_PINNED;
	default:
		return decoded->raw.imm[0].is_relative ? KIND_PINNED : KIND_PLAIN;
	}
}

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return KIND_NOP;
	case ZYDIS_MNEMONIC_ENDBR64:
		return KIND_LANDING;
	case ZYDIS_MNEMONIC_LEA:
		return KIND_LEA;
	case ZYDIS_MNEMONIC_PUSH:
		return KIND_PUSH;
	case ZYDIS_MNEMONIC_POP:
		return KIND_POP;
	case ZYDIS_MNEMONIC_JMP:
		return decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ? KIND_ODD_RETURN
									  : KIND_JUMP;
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return KIND_TRAP;
	default:
		return kind_by_category(decoded);
	}
}

/* From the raw fields, which spares decoding the operands of every instruction. */
static void read_memory_operand(struct instruction *instruction,
				const ZydisDecodedInstruction *decoded,
				const ZydisDecoderContext *context)
{
	bool has_sib = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB;
	uint8_t base = has_sib ? decoded->raw.sib.base : decoded->raw.modrm.rm;

	instruction->has_memory = true;
	instruction->displacement = decoded->raw.disp.value;
	instruction->has_index =
		has_sib && (decoded->raw.sib.index != RSP || context->vector_unified.X);
	if (decoded->raw.modrm.mod == MOD_NO_DISPLACEMENT && base == RBP)
		instruction->base = has_sib ? NO_REGISTER : RIP;
	else
		instruction->base = base + context->vector_unified.B * EXTENDED_REGISTERS;
}

static uint8_t copied_by(const ZydisDecodedInstruction *decoded)
{
	const ZydisDecodedInstructionRaw *raw = &decoded->raw;

	if (decoded->mnemonic != ZYDIS_MNEMONIC_MOV || !raw->rex.W)
		return NO_REGISTER;
	if (decoded->opcode == MOVE_FROM_REGISTER_OPCODE)
		return raw->modrm.reg + raw->rex.R * EXTENDED_REGISTERS;
	return decoded->opcode == MOVE_TO_REGISTER_OPCODE && raw->modrm.mod == MOD_REGISTER
		       ? raw->modrm.rm + raw->rex.B * EXTENDED_REGISTERS
		       : NO_REGISTER;
}

static void read_modrm(struct instruction *instruction, const ZydisDecodedInstruction *decoded,
		       const ZydisDecoderContext *context)
{
	bool subtracts = decoded->mnemonic == ZYDIS_MNEMONIC_SUB;

	instruction->modrm_offset = decoded->raw.modrm.offset;
	if (decoded->raw.modrm.mod != MOD_REGISTER) {
		read_memory_operand(instruction, decoded, context);
	} else if ((subtracts || decoded->mnemonic == ZYDIS_MNEMONIC_ADD) &&
		   decoded->raw.imm[0].size && decoded->raw.modrm.rm == RSP && decoded->raw.rex.W &&
		   !decoded->raw.rex.B) {
		instruction->adds_to_stack_pointer = true;
		instruction->immediate *= subtracts ? -1 : 1;
	}
}

static void read_flags(struct instruction *instruction, const ZydisAccessedFlags *flags)
{
	instruction->flags_read = flags->tested & ARITHMETIC_FLAGS;
	instruction->flags_written =
		flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
}

struct registers {
	uint16_t used;
	uint16_t written;
};

/*
 * A form is an instruction less the values of its displacement and immediate. A large program has
 * millions of instructions but only some thousand forms, so the decoder is asked about each once.
 */
struct form {
	struct instruction instruction;
	struct field {
		uint8_t offset;
		uint8_t unused_bits; /* of a word that is read there */
		uint8_t is_present;
		uint8_t is_signed;
	} displacement, immediate;
	int8_t immediate_sign;
	bool is_relative;
	bool knows_registers;
	struct registers registers;
};

#define MAX_FORMS (1 << 15)
#define MAX_NODES (1 << 12)
#define IS_FORM MAX_FORMS
/* A word can be read at any byte of an instruction. */
#define READ_BYTES (MAX_INSTRUCTION_BYTES + sizeof(uint64_t))

/*
 * A tree over the bytes of the forms. A branch is 0, the number of a node, or IS_FORM plus one's.
 */
static struct forms {
	unsigned last_node;
	unsigned count;
	uint16_t nodes[MAX_NODES][UINT8_MAX + 1];
	struct form list[MAX_FORMS];
} * forms;

void instructions_begin(void)
{
	forms = memory_map(sizeof(*forms));
}

void instructions_end(void)
{
	memory_unmap(forms, sizeof(*forms));
	forms = NULL;
}

static struct field field_of(uint8_t offset, uint8_t bits, bool is_signed)
{
	return bits ? (struct field){ offset, 64 - bits, true, is_signed } : (struct field){ 0 };
}

/* Only in the legacy encoding do the fields' values never bear on what the instruction is. */
static void remember(const struct instruction *instruction, const ZydisDecodedInstruction *decoded)
{
	const ZydisDecodedInstructionRaw *raw = &decoded->raw;
	const uint8_t *code = (const uint8_t *)instruction->address;
	unsigned bytes = raw->disp.size	    ? raw->disp.offset
			 : raw->imm[0].size ? raw->imm[0].offset
					    : decoded->length;

	if (!forms || decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
	    forms->count == MAX_FORMS || forms->last_node + bytes >= MAX_NODES)
		return;

	uint16_t *branch = &forms->nodes[0][code[0]];

	for (unsigned i = 1; i < bytes && *branch < IS_FORM; i++) {
		if (!*branch)
			*branch = ++forms->last_node;
		branch = &forms->nodes[*branch][code[i]];
	}
	if (*branch)
		return;
	*branch = IS_FORM + forms->count;
	forms->list[forms->count++] = (struct form){
		*instruction,
		field_of(raw->disp.offset, instruction->has_memory ? raw->disp.size : 0, true),
		field_of(raw->imm[0].offset, raw->imm[0].size, raw->imm[0].is_signed),
		instruction->adds_to_stack_pointer && decoded->mnemonic == ZYDIS_MNEMONIC_SUB ? -1
											      : 1,
		.is_relative = raw->imm[0].is_relative,
	};
}

/* Without a branch, since the CPU could not predict one. */
static int64_t read_field(const uint8_t *code, struct field field)
{
	uint64_t word;

	__builtin_memcpy(&word, code + field.offset, sizeof(word));
	word = (word << field.unused_bits) & -(uint64_t)field.is_present;
	return (int64_t)(word >> field.unused_bits |
			 (((int64_t)word >> field.unused_bits) & -(uint64_t)field.is_signed));
}

/* Reads no byte past the first that tells the instruction from all that are known. */
static struct form *find_form(const uint8_t *code)
{
	unsigned branch = forms->nodes[0][code[0]];

	for (unsigned i = 1; branch && branch < IS_FORM; i++)
		branch = forms->nodes[branch][code[i]];
	return branch ? &forms->list[branch - IS_FORM] : NULL;
}

static bool recall(struct instruction *instruction, uintptr_t address, uintptr_t limit)
{
	const uint8_t *code = (const uint8_t *)address;
	uint8_t copy[READ_BYTES];

	/* Past the limit, only the rest of its page is sure to be readable. */
	if (address + READ_BYTES > page_ceiling(limit)) {
		memset(copy, 0, sizeof(copy));
		code = memcpy(copy, code, limit - address);
	}

	const struct form *form = find_form(code);

	if (!form || form->instruction.bytes > limit - address)
		return false;

	int64_t immediate = read_field(code, form->immediate) * form->immediate_sign;

	*instruction = form->instruction;
	instruction->address = address;
	instruction->displacement = read_field(code, form->displacement);
	instruction->immediate = immediate;
	instruction->target =
		(address + form->instruction.bytes + immediate) & -(uintptr_t)form->is_relative;
	return true;
}

static __attribute__((noinline)) bool ask_decoder(struct instruction *instruction,
						  uintptr_t address, uintptr_t limit)
{
	ZydisDecodedInstruction decoded;
	ZydisDecoderContext context;

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder(), &context, (const void *)address,
							limit - address, &decoded)))
		return false;
	*instruction = (struct instruction){
		.address = address,
		.immediate = decoded.raw.imm[0].value.s,
		.bytes = decoded.length,
		.kind = kind_of(&decoded),
		.condition = decoded.opcode & CONDITION_MASK,
		.base = NO_REGISTER,
		.copied = copied_by(&decoded),
	};
	if (decoded.raw.imm[0].is_relative)
		instruction->target = instruction_end(instruction) + instruction->immediate;
	if (decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM && instruction->kind != KIND_NOP)
		read_modrm(instruction, &decoded, &context);
	if (instruction->base == RIP && decoded.address_width != 64)
		instruction->kind = KIND_PINNED;
	if (decoded.cpu_flags)
		read_flags(instruction, decoded.cpu_flags);
	remember(instruction, &decoded);
	return true;
}

bool instruction_decode(struct instruction *instruction, uintptr_t address, uintptr_t limit)
{
	return address < limit && ((forms && recall(instruction, address, limit)) ||
				   ask_decoder(instruction, address, limit));
}

static uint32_t register_bit(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? 1U << (whole - ZYDIS_REGISTER_RAX)
		       : 0;
}

static struct registers decode_registers(const struct instruction *instruction)
{
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	struct registers found = { 0 };

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder(), (const void *)instruction->address,
						 instruction->bytes, &decoded, operands)))
		return (struct registers){ UINT16_MAX, UINT16_MAX };
	for (const ZydisDecodedOperand *at = operands; at < operands + decoded.operand_count;
	     at++) {
		if (at->type == ZYDIS_OPERAND_TYPE_MEMORY)
			found.used |= register_bit(at->mem.base) | register_bit(at->mem.index);
		if (at->type != ZYDIS_OPERAND_TYPE_REGISTER)
			continue;
		found.used |= register_bit(at->reg.value);
		if (at->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			found.written |= register_bit(at->reg.value);
	}
	return found;
}

static struct registers registers_of(const struct instruction *instruction)
{
	struct form *form = forms ? find_form((const uint8_t *)instruction->address) : NULL;

	if (!form)
		return decode_registers(instruction);
	if (!form->knows_registers)
		form->registers = decode_registers(instruction);
	form->knows_registers = true;
	return form->registers;
}

uint32_t instruction_registers(const struct instruction *instruction)
{
	return registers_of(instruction).used;
}

uint32_t instruction_written_registers(const struct instruction *instruction)
{
	return registers_of(instruction).written;
}
