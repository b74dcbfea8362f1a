#include "shared/text/spelling.h"

#define LETTERS_PER_SLIP 6

static bool same_letter(char a, char b)
{
	return ascii_lower(a) == ascii_lower(b);
}

static struct span after(struct span span, size_t count)
{
	return (struct span){ span.at + count, span.end };
}

/* With so few slips, trying each is quicker than a table, and needs no room for one. */
// NOLINTNEXTLINE(misc-no-recursion): at most SPELLING_MAX_SLIPS deep
static bool is_within(struct span a, struct span b, uint32_t slips)
{
	if (span_bytes(a) > span_bytes(b) + slips || span_bytes(b) > span_bytes(a) + slips)
		return false;
	while (!span_is_empty(a) && !span_is_empty(b) && same_letter(*a.at, *b.at)) {
		a.at++;
		b.at++;
	}
	if (span_is_empty(a) || span_is_empty(b))
		return true;
	if (slips-- == 0)
		return false;

	bool is_swap = span_bytes(a) > 1 && span_bytes(b) > 1 && same_letter(a.at[0], b.at[1]) &&
		       same_letter(a.at[1], b.at[0]);

	return (is_swap && is_within(after(a, 2), after(b, 2), slips)) ||
	       is_within(after(a, 1), after(b, 1), slips) || is_within(after(a, 1), b, slips) ||
	       is_within(a, after(b, 1), slips);
}

uint32_t spelling_distance(struct span typed, struct span meant)
{
	size_t allowed = 1 + span_bytes(typed) / LETTERS_PER_SLIP;
	uint32_t slips = allowed < SPELLING_MAX_SLIPS ? allowed : SPELLING_MAX_SLIPS;

	if (!is_within(typed, meant, slips))
		return SPELLING_FAR;
	if (span_equals(typed, meant))
		return 0;
	while (slips > 1 && is_within(typed, meant, slips - 1))
		slips--;
	return slips;
}
