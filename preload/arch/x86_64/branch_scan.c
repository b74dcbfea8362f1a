#include "arch/branches.h"
#include <emmintrin.h>

#define CALL_OPCODE 0xe8
#define JUMP_OPCODE 0xe9
#define SHORT_JUMP_OPCODE 0xeb
#define ESCAPE_OPCODE 0x0f
#define CONDITIONAL_OPCODE 0x80
#define CONDITION_MASK 0x0f
#define BRANCH_BYTES 5
#define SHORT_JUMP_BYTES 2
#define LANES 16

typedef int32_t any_int32 __attribute__((aligned(1), may_alias));

static __m128i matches(uintptr_t at, uint8_t ignored_bits, uint8_t value)
{
	__m128i bytes = _mm_loadu_si128((const __m128i *)at);

	return _mm_cmpeq_epi8(_mm_andnot_si128(_mm_set1_epi8((char)ignored_bits), bytes),
			      _mm_set1_epi8((char)value));
}

/* A bit for each byte that may be the last of a long branch's opcode. */
static unsigned opcode_lanes(uintptr_t at)
{
	__m128i conditional = _mm_and_si128(matches(at - 1, 0, ESCAPE_OPCODE),
					    matches(at, CONDITION_MASK, CONDITIONAL_OPCODE));

	return _mm_movemask_epi8(
		_mm_or_si128(conditional, matches(at, CALL_OPCODE ^ JUMP_OPCODE, CALL_OPCODE)));
}

static bool is_plain_opcode(uintptr_t at)
{
	return *(const uint8_t *)at == CALL_OPCODE || *(const uint8_t *)at == JUMP_OPCODE;
}

static bool is_opcode(uintptr_t at)
{
	const uint8_t *byte = (const uint8_t *)at;

	return is_plain_opcode(at) ||
	       (byte[-1] == ESCAPE_OPCODE && (*byte & ~CONDITION_MASK) == CONDITIONAL_OPCODE);
}

void arch_scan_branches(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			void (*found)(void *context, const struct branch *branch), void *context)
{
	for (uintptr_t at = start, step; at + BRANCH_BYTES <= end; at += step) {
		step = at > start && at + LANES + BRANCH_BYTES <= end ? LANES : 1;

		unsigned lanes = step == LANES ? opcode_lanes(at)
				 : at > start  ? is_opcode(at)
					       : is_plain_opcode(at);

		for (; lanes; lanes &= lanes - 1) {
			uintptr_t opcode = at + __builtin_ctz(lanes);
			uintptr_t target = opcode + BRANCH_BYTES + *(const any_int32 *)(opcode + 1);

			if (target - low < high - low)
				found(context,
				      &(struct branch){ opcode + BRANCH_BYTES, target,
							*(const uint8_t *)opcode == CALL_OPCODE });
		}
	}
}

bool arch_has_short_jump_to(uintptr_t function, uintptr_t function_end, uintptr_t start,
			    uintptr_t end)
{
	for (int distance = INT8_MIN; distance <= INT8_MAX; distance++) {
		uintptr_t at = function - distance - SHORT_JUMP_BYTES;

		if (at >= start && at + SHORT_JUMP_BYTES <= end &&
		    (at < function || at >= function_end) &&
		    *(const uint8_t *)at == SHORT_JUMP_OPCODE &&
		    ((const int8_t *)at)[1] == distance)
			return true;
	}
	return false;
}
