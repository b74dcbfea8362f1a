/*
 * Where an export goes. A file appears whole or not at all, even if a signal ends the program, and
 * never takes the place of a trace. One at a time.
 */
#ifndef TSCPROF_TOOLS_EXPORT_DESTINATION_H
#define TSCPROF_TOOLS_EXPORT_DESTINATION_H

#include "base/error.h"
#include <stdbool.h>

struct destination {
	FILE *stream;

	const char *name; /* for messages */
	char *final_path; /* NULL unless the stream leads to a draft */
};

/* A NULL path, or "-", is standard output. Deinit the destination even on failure. */
struct error *destination_open(struct destination *destination, const char *path, bool is_gzipped);

/* Fails if any write did. */
struct error *destination_commit(struct destination *destination);

/* Discards what was not committed. */
void destination_deinit(struct destination *destination);

#define AUTO_DESTINATION CLEANUP(destination_deinit)

#endif
