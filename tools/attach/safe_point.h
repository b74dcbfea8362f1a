/* Waits for threads to be where it is safe to go on. Either function may read the image again. */
#ifndef TSCPROF_TOOLS_ATTACH_SAFE_POINT_H
#define TSCPROF_TOOLS_ATTACH_SAFE_POINT_H

#include "attach/thread.h"

/* Holds a thread that can call malloc and the loader, since it is inside neither. */
struct error *safe_point_borrow(struct image *image, struct held_thread *thread);

/*
 * Catches each thread outside the library, one at a time, and gives it fresh thread-local variables
 * there. Nothing may lead into the library any more.
 */
struct error *safe_point_clear_library(struct image *image);

#endif
