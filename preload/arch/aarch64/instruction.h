/* The few A64 encodings that we read. */
#ifndef TSCPROF_ARCH_AARCH64_INSTRUCTION_H
#define TSCPROF_ARCH_AARCH64_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

#define INSTRUCTION_BYTES 4
#define REGISTER_SP 31
#define ADRP_PAGE_BYTES 4096

struct encoding {
	uint32_t mask;
	uint32_t bits;
};

#define ENCODING(mask, bits) ((struct encoding){ mask, bits })
#define OP_ADR ENCODING(0x9f000000, 0x10000000)
#define OP_ADRP ENCODING(0x9f000000, 0x90000000)
#define OP_ADD_IMMEDIATE ENCODING(0xffc00000, 0x91000000) /* 64 bits, unshifted */
#define OP_LDR_OFFSET ENCODING(0xffc00000, 0xf9400000)	  /* 64 bits, unsigned offset */
#define OP_LDR_LITERAL ENCODING(0xff000000, 0x58000000)
#define OP_BL ENCODING(0xfc000000, 0x94000000)
#define OP_BR_OR_BLR ENCODING(0xffdffc1f, 0xd61f0000)
#define OP_HINT ENCODING(0xfffff01f, 0xd503201f)
#define OP_BRANCH_OR_SYSTEM ENCODING(0x1c000000, 0x14000000)

static inline bool instruction_is(uint32_t word, struct encoding encoding)
{
	return (word & encoding.mask) == encoding.bits;
}

static inline bool instruction_may_branch(uint32_t word)
{
	return instruction_is(word, OP_BRANCH_OR_SYSTEM) && !instruction_is(word, OP_HINT);
}

static inline uint32_t instruction_field(uint32_t word, unsigned low_bit, unsigned bits)
{
	return word >> low_bit & ((1U << bits) - 1);
}

static inline int64_t instruction_signed_field(uint32_t word, unsigned low_bit, unsigned bits)
{
	int64_t sign = (int64_t)1 << (bits - 1);

	return (instruction_field(word, low_bit, bits) ^ sign) - sign;
}

static inline unsigned instruction_destination(uint32_t word)
{
	return instruction_field(word, 0, 5);
}

static inline unsigned instruction_base(uint32_t word)
{
	return instruction_field(word, 5, 5);
}

/* Whether any of the four fields that can name a register names this one. */
static inline bool instruction_may_use(uint32_t word, unsigned number)
{
	return instruction_destination(word) == number || instruction_base(word) == number ||
	       instruction_field(word, 10, 5) == number || instruction_field(word, 16, 5) == number;
}

/* Of an add, in bytes, or of an ldr, in words. */
static inline uint32_t instruction_immediate(uint32_t word)
{
	return instruction_field(word, 10, 12);
}

/* Of an adr, in bytes, or of an adrp, in pages. */
static inline int64_t instruction_distance(uint32_t word)
{
	return instruction_signed_field(word, 5, 19) * 4 + instruction_field(word, 29, 2);
}

/* The page of an adrp, or of an adr that a linker put in its place for an erratum; otherwise 0. */
static inline uintptr_t instruction_page_of(const uint32_t *at)
{
	uintptr_t here = (uintptr_t)at;
	uintptr_t near = here + instruction_distance(*at);

	if (instruction_is(*at, OP_ADRP))
		return (here & -ADRP_PAGE_BYTES) + instruction_distance(*at) * ADRP_PAGE_BYTES;
	return instruction_is(*at, OP_ADR) && near % ADRP_PAGE_BYTES == 0 ? near : 0;
}

static inline uintptr_t instruction_literal(const uint32_t *ldr)
{
	return (uintptr_t)ldr + instruction_signed_field(*ldr, 5, 19) * INSTRUCTION_BYTES;
}

static inline uintptr_t instruction_callee(const uint32_t *bl)
{
	return (uintptr_t)bl + instruction_signed_field(*bl, 0, 26) * INSTRUCTION_BYTES;
}

/* The first and one past the last whole instruction of a range. */
static inline const uint32_t *instruction_from(uintptr_t start)
{
	return (const uint32_t *)(start + -start % INSTRUCTION_BYTES);
}

static inline const uint32_t *instruction_until(uintptr_t end)
{
	return (const uint32_t *)(end - end % INSTRUCTION_BYTES);
}

#endif
