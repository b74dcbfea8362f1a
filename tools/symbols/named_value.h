/* Turns a value that is named as in the source into one that the preload can read. */
#ifndef TSCPROF_TOOLS_SYMBOLS_NAMED_VALUE_H
#define TSCPROF_TOOLS_SYMBOLS_NAMED_VALUE_H

#include "shared/select/value_spec.h"
#include "symbols/binary.h"

/*
 * For `request->length`, the expression may be `@1->12/u32`. The caller frees it. An item
 * without names gets none if it can stand as it is. An error's words follow the function's name.
 */
struct error *named_value_resolve(struct binary *binary, const struct code_symbol *symbol,
				  const struct value_item *item, char **expression);

#endif
