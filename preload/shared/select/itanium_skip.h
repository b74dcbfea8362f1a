/* Steps over the parts of an Itanium C++ ABI name that a plain name leaves out. */
#ifndef TSCPROF_SHARED_SELECT_ITANIUM_SKIP_H
#define TSCPROF_SHARED_SELECT_ITANIUM_SKIP_H

#include "shared/text/span.h"

/*
 * Takes types and template arguments up to and including the `E` that closes the list in which
 * `mangled` begins. Returns false if it finds none.
 */
bool itanium_skip_list(struct span *mangled);

#endif
