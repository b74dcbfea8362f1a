#include "arch/branches.h"
#include <stddef.h>

#define WORD_BITS 32

/* An offset is a signed number of instructions, in `bits` bits from `shift` up. */
static const struct branch_form {
	uint32_t mask;
	uint32_t value;
	uint8_t shift;
	uint8_t bits;
	bool is_call;
} forms[] = {
	{ 0xfc000000, 0x94000000, 0, 26, true },  /* bl */
	{ 0xfc000000, 0x14000000, 0, 26, false }, /* b */
	{ 0xff000000, 0x54000000, 5, 19, false }, /* b.cond */
	{ 0x7e000000, 0x34000000, 5, 19, false }, /* cbz, cbnz */
	{ 0x7e000000, 0x36000000, 5, 14, false }, /* tbz, tbnz */
};

static const struct branch_form *form_of(uint32_t word)
{
	for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); i++)
		if ((word & forms[i].mask) == forms[i].value)
			return &forms[i];
	return NULL;
}

void arch_scan_branches(uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high,
			void (*found)(void *context, const struct branch *branch), void *context)
{
	for (const uint32_t *at = (const uint32_t *)start; (uintptr_t)(at + 1) <= end; at++) {
		const struct branch_form *form = form_of(*at);

		if (!form)
			continue;

		int32_t offset = (int32_t)(*at << (WORD_BITS - form->bits - form->shift)) >>
				 (WORD_BITS - form->bits);
		struct branch branch = { (uintptr_t)(at + 1), (uintptr_t)(at + offset),
					 form->is_call };

		if (branch.target >= low && branch.target < high)
			found(context, &branch);
	}
}

/* The scan sees every form. */
bool arch_has_short_jump_to(uintptr_t function, uintptr_t function_end, uintptr_t start,
			    uintptr_t end)
{
	(void)function, (void)function_end, (void)start, (void)end;
	return false;
}
