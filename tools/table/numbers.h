/* Numbers as text. */
#ifndef TSCPROF_TOOLS_TABLE_NUMBERS_H
#define TSCPROF_TOOLS_TABLE_NUMBERS_H

#include "base/unit.h"
#include "base/words.h"
#include "table/table.h"

/* For programs to read. The datum is a number or a boolean. */
struct words number_plain(const struct datum *datum);

/* For people to read, with its mark. The datum is anything but text. */
struct words number_styled(const struct datum *datum, enum style style, enum unit unit);

#endif
