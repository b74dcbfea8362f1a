/* Describes a new run in its trace's header. */
#ifndef TSCPROF_RUN_HEADER_H
#define TSCPROF_RUN_HEADER_H

#include "shared/format/trace_format.h"
#include "shared/settings/rank.h"
#include "shared/settings/settings.h"

/* Also chooses the clock. Returns 0 or -errno. */
int header_fill(struct trace_header *header, const struct settings *settings,
		const struct rank *rank, const char *host);

/* Writes the magic number, from which on the file is a trace. */
void header_publish(struct trace_header *header);

#endif
