/* Tells the functions that can wait: for a lock, for input or output, or for time to pass. */
#ifndef TSCPROF_ELF_WAITING_H
#define TSCPROF_ELF_WAITING_H

#include "elf/object.h"

/*
 * It goes by the name, and otherwise by what the code calls. `is_patched` says that the object's
 * own functions are timed too, so that a wait in one of those will be seen there.
 */
bool function_can_wait(const struct object *object, const char *name, uintptr_t address,
		       bool is_patched);

#endif
