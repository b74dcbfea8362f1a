/*
 * Finds reads of the return address by their bytes, without a decoder and without vector registers.
 * Any bytes that could be one count, and a false find only keeps a function from being timed.
 */
#include "arch/arch.h"
#include <string.h>

#define REX_MASK 0xf0
#define REX 0x40
#define REX_W 0x48
#define REX_R_BIT 0x04
#define REX_B_BIT 0x01
#define STORE_OPCODE 0x89
#define LOAD_OPCODE 0x8b
#define LEA_OPCODE 0x8d
#define PUSH_OPCODE 0xff
#define PUSH_EXTENSION 6
#define ESCAPE_OPCODE 0x0f
#define SIB_RSP 0x24
#define RETURN_ADDRESS_BYTES 8
/* A frame pointer points at the caller's, which was pushed below the return address. */
#define FRAME_POINTER_DEPTH 16

enum {
	RSP = 4,
	RBP = 5
};
enum mode {
	MODE_PLAIN,
	MODE_8_BITS,
	MODE_32_BITS,
	MODE_REGISTER
};

enum use {
	USE_NONE,
	USE_READ,
	USE_ADDRESS,
	USE_STORE,
};

/* What an instruction does with a word at rsp or rbp plus an offset. */
struct access {
	enum use use;
	uint8_t base;
	int32_t offset;
};

static enum mode mode_of(uint8_t modrm)
{
	return modrm >> 6;
}

static uint8_t register_of(uint8_t modrm)
{
	return modrm >> 3 & 7;
}

static uint8_t base_of(uint8_t modrm)
{
	return modrm & 7;
}

static bool is_among(uint8_t opcode, const char *opcodes)
{
	return opcode && strchr(opcodes, opcode);
}

static enum use use_of(uint8_t prefix, uint8_t opcode, uint8_t modrm)
{
	/* mov, add, sub, xor and both forms of cmp; then movq and movhps. */
	static const char whole_reads[] = "\x8b\x03\x2b\x33\x39\x3b";
	static const char vector_reads[] = "\x7e\x16";
	bool has_other_base = (prefix & REX_MASK) == REX && prefix & REX_B_BIT;

	if (has_other_base)
		return USE_NONE;
	if ((opcode == PUSH_OPCODE && register_of(modrm) == PUSH_EXTENSION) ||
	    (prefix == ESCAPE_OPCODE && is_among(opcode, vector_reads)))
		return USE_READ;
	if ((prefix & ~REX_R_BIT) != REX_W)
		return USE_NONE;
	if (opcode == STORE_OPCODE || opcode == LEA_OPCODE)
		return opcode == STORE_OPCODE ? USE_STORE : USE_ADDRESS;
	return is_among(opcode, whole_reads) ? USE_READ : USE_NONE;
}

/* For an instruction whose opcode lies here. The byte before it counts from `start` on. */
static struct access access_at(uintptr_t at, uintptr_t start, uintptr_t end)
{
	const uint8_t *code = (const uint8_t *)at;

	if (end - at < 3 || (base_of(code[1]) != RSP && base_of(code[1]) != RBP))
		return (struct access){ .use = USE_NONE };

	enum mode mode = mode_of(code[1]);
	struct access access = { .base = base_of(code[1]) };
	const uint8_t *offset = code + 2 + (access.base == RSP);
	size_t offset_bytes = mode == MODE_32_BITS ? sizeof(int32_t) : mode == MODE_8_BITS;

	if (mode == MODE_REGISTER || (uintptr_t)offset + offset_bytes > end ||
	    (access.base == RSP ? code[2] != SIB_RSP : mode == MODE_PLAIN))
		return access;
	if (mode == MODE_32_BITS)
		__builtin_memcpy(&access.offset, offset, sizeof(access.offset));
	else if (mode == MODE_8_BITS)
		access.offset = *offset > INT8_MAX ? *offset - (UINT8_MAX + 1) : *offset;
	/* A vector read's prefix for another base comes before its escape. */
	if (at - start < 2 || code[-1] != ESCAPE_OPCODE || code[-2] != (REX | REX_B_BIT))
		access.use = use_of(at > start ? code[-1] : 0, *code, code[1]);
	return access;
}

/* `mov %rbp, %reg`, other than to rsp. */
static bool copies_frame_pointer(uintptr_t at, uintptr_t end)
{
	const uint8_t *code = (const uint8_t *)at;

	return end - at >= 3 && (*code & ~REX_B_BIT) == REX_W && code[1] == STORE_OPCODE &&
	       mode_of(code[2]) == MODE_REGISTER && register_of(code[2]) == RBP &&
	       (*code != REX_W || base_of(code[2]) != RSP);
}

static bool reads_through(uint8_t base, int64_t depth, const struct unwind_row *row)
{
	for (uintptr_t at = row->start; at < row->end; at++) {
		struct access access = access_at(at, row->start, row->function_end);

		if ((access.use == USE_READ || access.use == USE_ADDRESS) && access.base == base &&
		    access.offset == depth - RETURN_ADDRESS_BYTES)
			return true;
		if (base == RBP && copies_frame_pointer(at, row->function_end))
			return true;
	}
	return false;
}

/*
 * A function that realigns its stack has some other rule, and a copy of the return address above
 * rbp.
 */
bool arch_row_reads_return_address(const struct unwind_row *row)
{
	if (row->base == ARCH_DWARF_STACK_POINTER)
		return reads_through(RSP, row->offset, row);
	return reads_through(
		RBP, row->base == ARCH_DWARF_FRAME_POINTER ? row->offset : FRAME_POINTER_DEPTH,
		row);
}

static bool sets_frame_pointer(uintptr_t start, uintptr_t end)
{
	static const uint8_t rsp_to_rbp[] = { REX_W, STORE_OPCODE, 0xe5 };

	for (uintptr_t at = start; at + sizeof(rsp_to_rbp) <= end; at++)
		if (!memcmp((const void *)at, rsp_to_rbp, sizeof(rsp_to_rbp)))
			return true;
	return false;
}

static bool is_local(int32_t offset, uintptr_t start, uintptr_t end)
{
	for (uintptr_t at = start; at < end; at++) {
		struct access access = access_at(at, start, end);

		if ((access.use == USE_STORE || access.use == USE_ADDRESS) && access.base == RSP &&
		    access.offset == offset)
			return true;
	}
	return false;
}

/* Without a frame pointer, any word that the function reads and never fills may be the one. */
bool arch_may_read_return_address(uintptr_t start, uintptr_t end)
{
	if (sets_frame_pointer(start, end) &&
	    reads_through(RBP, FRAME_POINTER_DEPTH,
			  &(struct unwind_row){ .start = start, .end = end, .function_end = end }))
		return true;
	for (uintptr_t at = start; at < end; at++) {
		struct access access = access_at(at, start, end);

		if (access.use == USE_READ && access.base == RSP && access.offset >= 0 &&
		    !is_local(access.offset, start, end))
			return true;
	}
	return false;
}
