/* The lines in front of a name in a drawn tree. */
#ifndef TSCPROF_TOOLS_TABLE_TWIG_H
#define TSCPROF_TOOLS_TABLE_TWIG_H

#include <stdbool.h>
#include <stddef.h>

#define MOST_DRAWN_LEVELS 32

struct twigs {
	/* Deeper levels are numbered instead of drawn, so that their names keep some room. */
	size_t drawn_levels;
	bool has_more[MOST_DRAWN_LEVELS +
		      1]; /* whether a sibling follows the open row of a level */
};

struct twig {
	char text[MOST_DRAWN_LEVELS * sizeof("│ ") + sizeof("[18446744073709551615] ")];
};

/* Takes the rows from the top down. A root has the level 0, and no lines. */
struct twig twigs_next(struct twigs *twigs, size_t level, bool is_last_sibling);

#endif
