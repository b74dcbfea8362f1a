/*
 * Puts the library's variables back as they were when it was loaded, so that no module needs code
 * of its own for a second attach. Those marked MEMORY_LASTING stay.
 */
#ifndef TSCPROF_ATTACH_PRISTINE_H
#define TSCPROF_ATTACH_PRISTINE_H

#include "shared/format/attachment.h"

/* Before anything else has run. Also describes the threads' storage. Fails without memory. */
bool pristine_remember(struct attachment *attachment);

/* No other thread may be in the library. */
void pristine_restore(void);

#endif
