/* Completes the insides of slow calls from the calls that traces have kept. */
#ifndef TSCPROF_TOOLS_LOAD_KEPT_INSIDES_H
#define TSCPROF_TOOLS_LOAD_KEPT_INSIDES_H

#include "profile/inside.h"
#include "profile/profile.h"

/*
 * Gives each of these slow calls an arranged inside, even if nothing is known of it. A fold leaves
 * the shorter calls of a short thread to its ring, which also knows more of any call that it holds.
 */
struct error *profile_complete_insides(struct profile *profile, struct call *const *calls,
				       size_t count);

#endif
