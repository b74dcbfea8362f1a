/* A horizontal bar, for a cell of text. */
#ifndef TSCPROF_TOOLS_TABLE_BAR_H
#define TSCPROF_TOOLS_TABLE_BAR_H

#define WIDEST_BAR 48

struct bar {
	char text[(WIDEST_BAR + 1) * sizeof("█")];
};

/*
 * A share of `width` columns, rounded up so that any share above 0 shows. It is made of # where the
 * locale names a character set other than UTF-8.
 */
struct bar bar_of(double share, double width);

#endif
