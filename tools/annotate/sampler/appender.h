/*
 * Adds the stream of samples to a trace, taking room as the run's own processes do, since some may
 * still be there. Readers see none of it until it is whole. Functions return 0 or an errno value.
 */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_APPENDER_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_APPENDER_H

#include "shared/format/trace_format.h"
#include <stddef.h>

struct appender {
	int descriptor;
	struct trace_header *header; /* mapped, or else the next */
	struct trace_header copy;
	uint64_t first_block;
};

/* Close it even after a failure. */
int appender_open(struct appender *appender, const char *path);
void appender_close(struct appender *appender);

int appender_take_room(const struct appender *appender, uint64_t bytes, uint64_t *offset);
int appender_write(const struct appender *appender, const void *data, size_t bytes,
		   uint64_t offset);

/* Puts a record before those given so far. Its size is filled in. */
int appender_prepend(struct appender *appender, const struct trace_record *head, size_t head_bytes,
		     const void *tail, size_t tail_bytes);

int appender_publish(struct appender *appender);

#endif
