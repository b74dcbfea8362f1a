#include "table/twig.h"
#include <stdio.h>
#include <string.h>

struct twig twigs_next(struct twigs *twigs, size_t level, bool is_last_sibling)
{
	struct twig twig = { 0 };
	char *end = twig.text;

	for (size_t above = 1; above < level && above < twigs->drawn_levels; above++)
		end = stpcpy(end, twigs->has_more[above] ? "│ " : "  ");
	if (level > twigs->drawn_levels) {
		snprintf(end, sizeof(twig.text) - (end - twig.text), "[%zu] ", level);
	} else if (level) {
		stpcpy(end, is_last_sibling ? "└ " : "├ ");
		twigs->has_more[level] = !is_last_sibling;
	}
	return twig;
}
