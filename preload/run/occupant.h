/* Tells what holds a name that a new run wants. */
#ifndef TSCPROF_RUN_OCCUPANT_H
#define TSCPROF_RUN_OCCUPANT_H

#include <fcntl.h>
#include <stdbool.h>

/* Never blocks on a FIFO, and never follows a link that somebody planted. */
#define CAUTIOUS_OPEN (O_NOFOLLOW | O_NONBLOCK)

enum occupant {
	OCCUPANT_NONE,
	OCCUPANT_EMPTY_FILE,
	OCCUPANT_FINISHED_TRACE,
	OCCUPANT_LIVE_TRACE,
	OCCUPANT_UNTESTABLE, /* Nothing shows whether a run is writing it. */
	OCCUPANT_FOREIGN,
};

/* Leaves `fd` open and locked against other runs, or negative. */
enum occupant occupant_identify(const char *path, int *fd);

/* Locks a file that we have just created. Fails if another run found it empty, and was faster. */
bool occupant_claim_new(int fd, const char *path);

#endif
