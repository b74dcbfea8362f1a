/* The steps that begin and end the recording of one running process. */
#ifndef TSCPROF_TOOLS_ATTACH_GUEST_H
#define TSCPROF_TOOLS_ATTACH_GUEST_H

#include "attach/errand.h"

/* Changes nothing. Names whatever rules out an attach. */
struct error *guest_check(const struct target *target, const struct errand_kit *kit);

/*
 * First undoes what a tscprof that was killed has left. `is_news` says whether there was anything
 * to do: there is not for the child of a process that was ready when it forked. Without
 * `may_start`, only such children are seen to.
 */
struct error *guest_attach(const struct target *target, const struct errand_kit *kit,
			   bool may_start, bool *is_news);

/* Does nothing to a process that this tscprof is not recording. */
struct error *guest_detach(const struct target *target, const struct errand_kit *kit);

/* A check or an attach keeps other tscprofs from the pid, even beyond an exec, until this. */
void guest_unlock(const struct target *target);

#endif
