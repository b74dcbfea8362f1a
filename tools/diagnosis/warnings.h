/* Says what a profile lacks, and what in it is doubtful. A new kind of warning is one more row. */
#ifndef TSCPROF_TOOLS_DIAGNOSIS_WARNINGS_H
#define TSCPROF_TOOLS_DIAGNOSIS_WARNINGS_H

#include "profile/profile.h"
#include "base/words.h"

void warn_of_everything(struct profile *profile);

/* Adds "LEAD: a, b and 3 more" unless the list is empty, and empties it. */
void warn_of_list(struct profile *profile, const char *lead, struct word_list *list);

void warn_of_runs(struct profile *profile);
void warn_of_mixed_runs(struct profile *profile);
void warn_of_untimed_calls(struct profile *profile);
void warn_of_counters(struct profile *profile);
void warn_of_wide_values(struct profile *profile);
void warn_of_rough_estimates(struct profile *profile);
void warn_of_patterns(struct profile *profile);

/* For binaries that were wanted and could not be used. A view that opens some later calls it. */
void warn_of_binaries(struct profile *profile);

#endif
