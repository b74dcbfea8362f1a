/* Walks a thread's stack, to learn what it is in the middle of. */
#ifndef TSCPROF_TOOLS_ATTACH_WHEREABOUTS_H
#define TSCPROF_TOOLS_ATTACH_WHEREABOUTS_H

#include "attach/thread.h"

enum whereabouts {
	AT_LIBC = 1 << 0,	       /* The newest frame is libc's. */
	IN_ALLOCATION = 1 << 1,	       /* malloc or its kin, by name */
	IN_ALLOCATOR_LIBRARY = 1 << 2, /* anywhere in one that replaces them */
	IN_LOCKING_CALL = 1 << 3,      /* another function that holds a lock which we need */
	IN_LOADER = 1 << 4,
	IN_HANDLER = 1 << 5,	/* of a signal that may have come in the middle of an allocation */
	IN_PROFILER = 1 << 6,	/* our own code, beyond a timed call that has yet to return */
	IN_NEW_OBJECT = 1 << 7, /* The walk ended in a file that the image does not have yet. */
};

struct walker;

/* The image must stay as it is for as long as the walker lasts. */
struct walker *walker_create(const struct image *image);
void walker_destroy(struct walker *walker);

/* Whether the executable has a malloc of its own, whose inner functions have no known names. */
bool walker_program_allocates(const struct walker *walker);

/* Both return enum whereabouts. The second needs no stop, and may see only the newest frames. */
unsigned whereabouts_of_held(struct walker *walker, const struct held_thread *thread);
unsigned whereabouts_of_sleeper(struct walker *walker, uint64_t stack_pointer, uint64_t address);

#endif
