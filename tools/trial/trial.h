/* The runs of `tscprof compare`. Each is recorded by a launcher of its own, out of sight. */
#ifndef TSCPROF_TOOLS_TRIAL_TRIAL_H
#define TSCPROF_TOOLS_TRIAL_TRIAL_H

#include "base/error.h"
#include "views/diff/change.h"

enum run_kind {
	KIND_RECORDED,
	KIND_NATIVE,
	KIND_COUNT
};

struct trial {
	/* The caller sets these three, and zeroes the rest. The settings are in the environment. */
	const char *commands[SIDE_COUNT];
	const char *kept_in; /* the directory for the traces; NULL for a temporary one */
	bool selects_all;

	string_array words[SIDE_COUNT];
	char **environment; /* as it was at the beginning */
	char *directory;
	size_t pairs[KIND_COUNT]; /* of runs that have been made */
	string_array traces[KIND_COUNT][SIDE_COUNT];
	int wait_statuses[SIDE_COUNT]; /* of the last pair */
};

/* From here on, a signal that would end this process first ends the run and removes its files. */
struct error *trial_begin(struct trial *trial);

/*
 * Runs the base's command and then the new one. It is an error if either leaves no trace. A pair
 * that is interrupted does not count, and nor does a native one that is broken.
 */
struct error *trial_run_pair(struct trial *trial, enum run_kind kind, int *exit_status);

bool trial_is_interrupted(void);

/* Whether the last pair ended differently, or by a signal. */
bool trial_is_broken(const struct trial *trial);

/* Repeats the end of what the last pair wrote on stderr, for each side that failed. */
void trial_tell_failures(const struct trial *trial);

/* Does not return if such a signal came. */
void trial_end(struct trial *trial);

#endif
