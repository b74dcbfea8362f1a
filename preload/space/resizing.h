/* The lock, shared by all processes of a run, under which the trace changes size. */
#ifndef TSCPROF_SPACE_RESIZING_H
#define TSCPROF_SPACE_RESIZING_H

#include "shared/format/space_word.h"

/* Under LOCK_SPACE. With `must` it waits for a live holder, though not for ever. */
bool resizing_begin(struct trace_header *header, bool must);

#endif
