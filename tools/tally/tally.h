/* Turns one trace's cells into rows. */
#ifndef TSCPROF_TOOLS_TALLY_TALLY_H
#define TSCPROF_TOOLS_TALLY_TALLY_H

#include "profile/profile.h"

struct tables {
	struct row_table rows;
	struct row_table tree_rows;
};

/* Fills the run and the tables. Of the profile, it changes only the registry. */
void tally_trace(struct profile *profile, struct trace *trace, struct run *run,
		 struct tables *tables);

#endif
