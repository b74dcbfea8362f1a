/* Makes a profile of traces: surveys their headers, tallies each, merges them and diagnoses. */
#ifndef TSCPROF_TOOLS_LOAD_LOAD_H
#define TSCPROF_TOOLS_LOAD_LOAD_H

#include "profile/profile.h"

/* Reads the traces on every core. The paths must outlive the profile. */
struct error *profile_load(const char *const *paths, size_t count,
			   const struct profile_options *options, struct profile **profile);

/* Tells a trace from a copy of one that is already in `seen`, and adds it. */
bool profile_is_first_sight(struct intern_table *seen, const struct trace_header *header);

#endif
