/*
 * Finds rip-relative operands without decoding: any byte that could be such a ModRM is taken for
 * one. A false find only makes us more careful, and a decoder would be fifty times slower.
 */
#include "arch/arch.h"
#include <emmintrin.h>
#include <string.h>

#define MODRM_FORM_MASK 0xc7
#define MODRM_RIP_RELATIVE 0x05
#define MODRM_CALL 0x15
#define MODRM_JUMP 0x25
#define LEA_OPCODE 0x8d
#define INDIRECT_OPCODE 0xff
/* A ModRM and its displacement. */
#define OPERAND_BYTES 5
#define LANES 16
#define SLOT_BYTES 8

static __m128i load(uintptr_t at)
{
	return _mm_loadu_si128((const __m128i *)at);
}

static unsigned equal_lanes(__m128i bytes, uint8_t value)
{
	return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)value)));
}

static unsigned rip_relative_lanes(uintptr_t at)
{
	return equal_lanes(_mm_and_si128(load(at), _mm_set1_epi8((char)MODRM_FORM_MASK)),
			   MODRM_RIP_RELATIVE);
}

static uintptr_t operand_target(uintptr_t modrm)
{
	int32_t displacement;

	memcpy(&displacement, (const void *)(modrm + 1), sizeof(displacement));
	return modrm + OPERAND_BYTES + displacement;
}

/* Steps through the code in blocks. The last overlaps the one before, so as not to overrun. */
static uintptr_t next_block(uintptr_t at, uintptr_t end)
{
	uintptr_t last = end - OPERAND_BYTES - (LANES - 1);

	if (at == last)
		return 0;
	return at + LANES < last ? at + LANES : last;
}

static uintptr_t first_block(uintptr_t start, uintptr_t end)
{
	return end - start >= LANES + OPERAND_BYTES ? start + 1 : 0;
}

void arch_scan_addresses(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			 void (*found)(void *context, uintptr_t address), void *context)
{
	for (uintptr_t at = first_block(start, end); at; at = next_block(at, end)) {
		unsigned lanes = rip_relative_lanes(at) & equal_lanes(load(at - 1), LEA_OPCODE);

		for (; lanes; lanes &= lanes - 1) {
			uintptr_t address = operand_target(at + __builtin_ctz(lanes));

			if (address >= low && address < high)
				found(context, address);
		}
	}
}

void arch_scan_slot_uses(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			 void (*found)(void *context, uintptr_t slot, bool is_call), void *context)
{
	for (uintptr_t at = first_block(start, end); at; at = next_block(at, end)) {
		for (unsigned lanes = rip_relative_lanes(at); lanes; lanes &= lanes - 1) {
			const uint8_t *modrm = (const uint8_t *)at + __builtin_ctz(lanes);
			/* A one-byte immediate, as in a comparison with 0, moves rip on by one. */
			uintptr_t target = operand_target((uintptr_t)modrm) + 1;
			uintptr_t slot = target - target % SLOT_BYTES;

			if (slot >= low && slot <= high && target - slot <= 1)
				found(context, slot,
				      modrm[-1] == INDIRECT_OPCODE &&
					      (*modrm == MODRM_CALL || *modrm == MODRM_JUMP));
		}
	}
}
