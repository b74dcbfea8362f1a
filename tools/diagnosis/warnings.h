/* Says what a profile lacks, and what in it is doubtful. A new kind of warning is one more row. */
#ifndef TSCPROF_TOOLS_DIAGNOSIS_WARNINGS_H
#define TSCPROF_TOOLS_DIAGNOSIS_WARNINGS_H

#include "base/words.h"
#include "profile/profile.h"

void warn_of_everything(struct profile *profile);

void warn_of_runs(struct profile *profile);
void warn_of_mixed_runs(struct profile *profile);
void warn_of_counters(struct profile *profile);
void warn_of_time(struct profile *profile);
void warn_of_patterns(struct profile *profile);

/* For binaries that were wanted and could not be used. A view that opens some later calls it. */
void warn_of_binaries(struct profile *profile);

#endif
