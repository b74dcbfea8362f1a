/* Gives the rows' slowest calls what the folds kept of their insides. */
#ifndef TSCPROF_TOOLS_TALLY_INSIDES_H
#define TSCPROF_TOOLS_TALLY_INSIDES_H

#include "profile/row.h"
#include "tally/translation.h"
#include "trace/results.h"

/* The rows must hold just this trace. */
void insides_read(struct translation *translation, const struct results *results,
		  struct row_table *rows);

#endif
