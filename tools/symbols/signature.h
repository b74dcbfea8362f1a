/* Tells the overloads and instances of one name apart, which takes a demangler. */
#ifndef TSCPROF_TOOLS_SYMBOLS_SIGNATURE_H
#define TSCPROF_TOOLS_SYMBOLS_SIGNATURE_H

#include "shared/select/pattern.h"

/*
 * Whether the symbol has each list of parameters or template arguments that the pattern spells out.
 * It must have the pattern's plain name. This is a pattern list's `has_details_of`.
 */
bool signature_matches(const struct pattern *pattern, const char *symbol);

#endif
