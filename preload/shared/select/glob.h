/* Shell wildcards: `*`, `?`, `[a-z]` and `[!a-z]`. A backslash makes the next character plain. */
#ifndef TSCPROF_SHARED_SELECT_GLOB_H
#define TSCPROF_SHARED_SELECT_GLOB_H

#include "shared/text/span.h"

/* `[]` and an unclosed `[` stand for themselves, so that `operator[]` needs no quoting. */
bool glob_has_wildcard(struct span glob);

/* Never backtracks past the latest `*`, so no glob takes more than quadratic time. */
bool glob_matches(struct span glob, struct span text);

#endif
