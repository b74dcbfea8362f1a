/* What the exports of whole stacks share: --by, -e and --weight, applied to the call tree. */
#ifndef TSCPROF_TOOLS_EXPORT_STACKS_H
#define TSCPROF_TOOLS_EXPORT_STACKS_H

#include "export/export.h"

/* Loads the job's traces with their tree, as if only the selected functions had been recorded. */
struct error *stacks_load(const struct export_job *job, bool wants_sites, struct profile **profile);

/* The options with which it does that. */
struct error *stacks_options(const struct export_job *job, bool wants_sites,
			     struct profile_options *options);

#endif
