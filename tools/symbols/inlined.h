/* Which functions a compiler has inlined, from DWARF. */
#ifndef TSCPROF_TOOLS_SYMBOLS_INLINED_H
#define TSCPROF_TOOLS_SYMBOLS_INLINED_H

#include "symbols/binary.h"

/* The names are as linked, where that is known, and belong to the binary. They may repeat. */
typedef ARRAY(const char *) name_array;

void binary_list_inlined(struct binary *binary, name_array *names);

#endif
