/* A list of names in one piece of text. It is unescaped, and the caller frees it. */
#ifndef TSCPROF_TOOLS_TABLE_LIST_H
#define TSCPROF_TOOLS_TABLE_LIST_H

#include "table/table.h"

/* "a < b < c", with every item as it is. */
char *list_whole(struct datum list);

/* The same for people: only the first few major items, and without their parameters. */
char *list_brief(const struct list_item *list);

int list_compare(const struct list_item *left, const struct list_item *right);

#endif
