/*
 * An address takes two instructions: an adrp for its page, then an add or an ldr for the rest. Most
 * pairs are plain to see. Where one is not, the page is tried with every such instruction nearby,
 * since a false find only makes us more careful.
 */
#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

#define CLOSE_WORDS 12
#define NEARBY_WORDS 1024
#define SLOT_BYTES 8
/* With -fpic, one page serves every slot within an ldr's reach. */
#define LDR_REACH_BYTES (4096 * SLOT_BYTES)
#define FIRST_CALLEE_SAVED 19

struct words {
	const uint32_t *start;
	const uint32_t *end;
};

static struct words words_around(struct words code, const uint32_t *at, ptrdiff_t reach)
{
	return (struct words){ at - code.start > reach ? at - reach : code.start,
			       code.end - at > reach ? at + reach : code.end };
}

/* The next instruction that may read the register which `at` sets, or else branch. NULL if far. */
static const uint32_t *next_use(struct words code, const uint32_t *at)
{
	unsigned number = instruction_destination(*at);
	const uint32_t *end = words_around(code, at, CLOSE_WORDS).end;

	while (++at < end) {
		/* These have no source register, whatever their bits look like. */
		if (instruction_is(*at, OP_ADRP) || instruction_is(*at, OP_HINT))
			continue;
		if (instruction_may_use(*at, number) || instruction_may_branch(*at))
			return at;
	}
	return NULL;
}

/* The instructions that may complete this adrp: one, if it puts its result in the page's place. */
static struct words completions(struct words code, const uint32_t *adrp)
{
	unsigned number = instruction_destination(*adrp);
	const uint32_t *end = words_around(code, adrp, CLOSE_WORDS).end;

	for (const uint32_t *at = adrp + 1; at < end && !instruction_may_branch(*at); at++) {
		bool can_complete =
			instruction_is(*at, OP_ADD_IMMEDIATE) || instruction_is(*at, OP_LDR_OFFSET);

		if (can_complete && instruction_base(*at) == number &&
		    instruction_destination(*at) == number)
			return (struct words){ adrp + 1, at + 1 };
	}
	return words_around(code, adrp, NEARBY_WORDS);
}

/* A page that is kept for long may have been moved to any register. */
static bool may_complete(const uint32_t *adrp, struct words candidates, uint32_t word)
{
	if (candidates.start == adrp + 1)
		return instruction_base(word) == instruction_destination(*adrp);
	return instruction_base(word) != REGISTER_SP;
}

void arch_scan_addresses(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			 void (*found)(void *context, uintptr_t address), void *context)
{
	struct words code = { instruction_from(start), instruction_until(end) };

	for (const uint32_t *at = code.start; at < code.end; at++) {
		uintptr_t address = (uintptr_t)at + instruction_distance(*at);

		if (instruction_is(*at, OP_ADR) && address >= low && address < high)
			found(context, address);

		uintptr_t page = instruction_page_of(at);

		if (!page || page + ADRP_PAGE_BYTES <= low || page >= high)
			continue;

		struct words candidates = completions(code, at);

		for (const uint32_t *add = candidates.start; add < candidates.end; add++) {
			address = page + instruction_immediate(*add);
			if (instruction_is(*add, OP_ADD_IMMEDIATE) &&
			    may_complete(at, candidates, *add) && address >= low && address < high)
				found(context, address);
		}
	}
}

/* Whether what this ldr loads is jumped to at once, and does not outlive the call. */
static bool only_calls(struct words code, const uint32_t *ldr)
{
	unsigned number = instruction_destination(*ldr);
	const uint32_t *use = next_use(code, ldr);

	return use && instruction_is(*use, OP_BR_OR_BLR) && instruction_base(*use) == number &&
	       number < FIRST_CALLEE_SAVED;
}

void arch_scan_slot_uses(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			 void (*found)(void *context, uintptr_t slot, bool is_call), void *context)
{
	struct words code = { instruction_from(start), instruction_until(end) };

	for (const uint32_t *at = code.start; at < code.end; at++) {
		uintptr_t slot = instruction_literal(at);

		if (instruction_is(*at, OP_LDR_LITERAL) && slot >= low && slot <= high)
			found(context, slot, only_calls(code, at));

		uintptr_t page = instruction_page_of(at);

		if (!page || page + LDR_REACH_BYTES <= low || page > high)
			continue;

		struct words candidates = completions(code, at);

		for (const uint32_t *ldr = candidates.start; ldr < candidates.end; ldr++) {
			slot = page + instruction_immediate(*ldr) * SLOT_BYTES;
			if (instruction_is(*ldr, OP_LDR_OFFSET) &&
			    may_complete(at, candidates, *ldr) && slot >= low && slot <= high)
				found(context, slot, only_calls(code, ldr));
		}
	}
}
