/*
 * A skipped call leaves no event, but it is on the stack for as long as it runs. A look finds those
 * around a call that is about to be timed, so that the fold knows its true path.
 */
#ifndef TSCPROF_RECORD_LOOK_H
#define TSCPROF_RECORD_LOOK_H

#include "record/pacing.h"

/*
 * Appends the notes that go before the entry. `frame` is NULL for a region, which gets no glimpses.
 */
void look_and_append(const struct wrapper *wrapper, const struct probe_frame *frame,
		     struct draw draw);

#endif
