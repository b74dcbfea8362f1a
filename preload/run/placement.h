/* Finds a new run its two files, and tells the user if the trace is not where they asked. */
#ifndef TSCPROF_RUN_PLACEMENT_H
#define TSCPROF_RUN_PLACEMENT_H

#include <stdbool.h>
#include <stdint.h>

struct placement {
	const char *wanted;
	const char *path;	  /* the placeholder, where readers will look */
	uint64_t inode;		  /* the placeholder's */
	const char *obstacle;	  /* what is wrong with the wanted name, if something holds it */
	int error;		  /* or the errno for which the trace is in a temporary directory */
	const char *working_path; /* what is mapped, and where children will look */
	bool was_supplied;	  /* The placeholder was there already, as an empty file. */
	bool works_elsewhere;	  /* That could not be beside the placeholder. */
};

/* Sets run.header, or returns false after a complaint. */
bool placement_begin(const char *wanted, char **envp, struct placement *placement);

/* Once the run has begun, or `error` is the -errno that says why not. Returns false on failure. */
bool placement_end(struct placement *placement, int error);

#endif
