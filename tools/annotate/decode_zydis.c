#include "annotate/decoder.h"

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>

#define NEAR_JUMP_BYTES 5

static enum flow flow_of(const ZydisDecodedInstruction *instruction)
{
	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		return instruction->mnemonic == ZYDIS_MNEMONIC_UD2 ||
				       instruction->mnemonic == ZYDIS_MNEMONIC_HLT
			       ? FLOW_TRAP
			       : FLOW_ON;
	}
}

static bool may_fuse(ZydisMnemonic mnemonic)
{
	static const ZydisMnemonic fusing[] = {
		ZYDIS_MNEMONIC_CMP, ZYDIS_MNEMONIC_TEST, ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_SUB,
		ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_INC,	 ZYDIS_MNEMONIC_DEC,
	};

	for (size_t i = 0; i < COUNT_OF(fusing); i++)
		if (fusing[i] == mnemonic)
			return true;
	return false;
}

static void find_addresses(const ZydisDecodedInstruction *instruction,
			   const ZydisDecodedOperand *operand, struct decoded *decoded)
{
	ZyanU64 address = 0;
	bool is_immediate = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (is_immediate ? operand->imm.is_relative
			 : operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
				   operand->mem.base == ZYDIS_REGISTER_RIP) {
		ZydisCalcAbsoluteAddress(instruction, operand, decoded->address, &address);
		*(is_immediate ? &decoded->target : &decoded->reference) = address;
	}
}

static void set_up(ZydisDecoder *decoder, ZydisFormatter *formatter)
{
	static const ZydisFormatterProperty turned_off[] = {
		ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,
		ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING,
		ZYDIS_FORMATTER_PROP_IMM_PADDING,
	};

	ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	for (size_t i = 0; i < COUNT_OF(turned_off); i++)
		ZydisFormatterSetProperty(formatter, turned_off[i], 0);
}

static void decode_one(const ZydisDecoder *decoder, const ZydisFormatter *formatter,
		       const uint8_t *code, size_t bytes, struct decoded *decoded)
{
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

	if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder, code, bytes, &instruction, operands)))
		return;
	decoded->bytes = instruction.length;
	decoded->operation = instruction.mnemonic;
	decoded->flow = flow_of(&instruction);
	decoded->is_padding = instruction.mnemonic == ZYDIS_MNEMONIC_NOP;
	decoded->is_landing_pad = instruction.mnemonic == ZYDIS_MNEMONIC_ENDBR64;
	decoded->may_fuse = may_fuse(instruction.mnemonic);
	/* A long nop's operands are only there to fill it. */
	if (decoded->is_padding) {
		snprintf(decoded->text, sizeof(decoded->text), "nop");
		return;
	}
	for (int i = 0; i < instruction.operand_count_visible; i++)
		find_addresses(&instruction, &operands[i], decoded);
	ZydisFormatterFormatInstruction(formatter, &instruction, operands,
					instruction.operand_count_visible, decoded->text,
					sizeof(decoded->text), decoded->address, NULL);
}

static struct error *decode(const uint8_t *code, size_t bytes, uint64_t address,
			    decoded_array *instructions)
{
	ZydisDecoder decoder;
	ZydisFormatter formatter;

	set_up(&decoder, &formatter);
	for (size_t at = 0; at < bytes;) {
		struct decoded decoded = { .address = address + at, .bytes = 1, .text = "(bad)" };

		decode_one(&decoder, &formatter, code + at, bytes - at, &decoded);
		at += ARRAY_ADD(instructions, decoded)->bytes;
	}
	return NULL;
}

const struct decoder decoder_x86_64 = { "Zydis 4", decode, NEAR_JUMP_BYTES };

#else

const struct decoder decoder_x86_64 = { .library = "Zydis 4" };

#endif
