/*
 * The name that stands in the source, where a header or a compiler links another: `open` for
 * open64, `read` for __read_chk, and `relax` for Fortran's relax_ and __solver_MOD_relax.
 */
#ifndef TSCPROF_SHARED_SELECT_ALIAS_H
#define TSCPROF_SHARED_SELECT_ALIAS_H

#include "shared/text/span.h"

/* The result lies in the symbol or is static. It is the symbol itself if there is no other name. */
struct span alias_of(struct span symbol);

/* Whether the linked function takes further arguments among those that the source gives it. */
bool alias_moves_arguments(struct span symbol);

/* Splits gfortran's __module_MOD_procedure. Returns false for any other symbol. */
bool alias_split_fortran(struct span symbol, struct span *module, struct span *procedure);

#endif
