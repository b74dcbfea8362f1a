/* Level 1 of the top-down method: what became of the slots in which operations could issue. */
#ifndef TSCPROF_TOOLS_PROFILE_TOPDOWN_H
#define TSCPROF_TOOLS_PROFILE_TOPDOWN_H

#include <stdbool.h>

enum topdown_share {
	SHARE_RETIRING,
	SHARE_BAD_SPECULATION,
	SHARE_FRONT_END,
	SHARE_BACK_END,
	SHARE_SIBLING, /* given to the core's other thread; only AMD's events tell */
	SHARE_COUNT
};

/* Returns the count of the event with this name, or NAN if it was not counted. */
typedef double topdown_count(const void *context, const char *event);

/*
 * Fractions from 0 to 1, by the method whose events were counted; NAN where there is none to give.
 * Returns false if all are: no method has all its events, two have, or there were no slots.
 */
bool topdown_shares(topdown_count *count, const void *context, double shares[SHARE_COUNT]);

/* Whether the event is of no use but for these shares. */
bool topdown_owns_event(const char *event);

#endif
