/* The present, on the clock that a trace's `monotonic_ns` fields use. */
#ifndef TSCPROF_NOW_H
#define TSCPROF_NOW_H

#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND 1000000000ULL

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

#endif
