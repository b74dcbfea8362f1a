/*
 * Logs whose process ended without closing them. Folding what they hold frees them, so that a run
 * that kills its children needs no ring for each. Use these only inside a critical section.
 */
#ifndef TSCPROF_RECORD_SALVAGE_H
#define TSCPROF_RECORD_SALVAGE_H

#include "shared/fold/fold.h"

/*
 * Looks at a few of the run's logs. Returns the offset of one that is now closed and
 * belongs to `process`, or 0.
 */
uint64_t salvage_log(const struct fold_host *host, uint64_t process);

#endif
