/* Finds a new run a file that it can map, and tells the user if that is not where they asked. */
#ifndef TSCPROF_RUN_PLACEMENT_H
#define TSCPROF_RUN_PLACEMENT_H

#include <stdbool.h>

struct placement {
	const char *wanted;
	const char *path;	  /* where readers and children will look */
	const char *obstacle;	  /* what is wrong with the wanted name, if something holds it */
	int error;		  /* or the errno for which the trace is in a temporary directory */
	const char *working_path; /* what is mapped, if `path` cannot be */
	int placeholder;	  /* open on `path` in that case */
};

/* Sets run.header, or returns false after a complaint. */
bool placement_begin(const char *wanted, char **envp, struct placement *placement);

/* Once the header is whole, or `error` is the -errno that says why not. Returns false on failure.
 */
bool placement_end(struct placement *placement, int error);

#endif
