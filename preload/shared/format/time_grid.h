/*
 * The run's time axis. It is counted in moments from the run's start, and divided into intervals
 * that are longer the older they are, so that there are 50 to 130 however long the run.
 *
 * The grid depends only on the newest moment, `now`, and each interval of an earlier grid lies
 * within one of a later grid. So whatever a writer has added up for one interval, and marked with
 * any moment of it, falls whole into one interval of the reader's.
 */
#ifndef TSCPROF_SHARED_FORMAT_TIME_GRID_H
#define TSCPROF_SHARED_FORMAT_TIME_GRID_H

#include "shared/format/trace_format.h"

#define GRID_MOST_INTERVALS 136

/* Its length is a power of two, and its start a multiple of that. */
struct grid_interval {
	uint32_t start;
	uint32_t moments;
};

/* The header must have `moment_ticks`. After four years, time stands still. */
uint32_t grid_moment_of(const struct trace_header *header, uint64_t ticks);
uint64_t grid_ticks_of(const struct trace_header *header, uint64_t moment);

struct grid_interval grid_interval_at(uint32_t moment, uint32_t now);

#endif
