/* The present. */
#ifndef TSCPROF_TOOLS_BASE_NOW_H
#define TSCPROF_TOOLS_BASE_NOW_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_SECOND 1000000000ULL
#define NS_PER_US 1000
#define NS_PER_MS 1000000ULL

static inline uint64_t timespec_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

/* On the clock that a trace's `monotonic_ns` fields use. */
static inline uint64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

static inline uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US;
}

#endif
