/* Tells the functions that can wait: for a lock, for input or output, or for time to pass. */
#ifndef TSCPROF_ELF_WAITING_H
#define TSCPROF_ELF_WAITING_H

#include "elf/object.h"
#include "shared/select/pattern.h"

/*
 * It goes by the name, by what the code calls, and by what its helpers call. A helper's wait does
 * not count where it will be timed anyway: the object is patched, or the waiting function selected.
 */
bool function_can_wait(const struct object *object, const char *name, uintptr_t address,
		       bool is_patched, const struct pattern_list *selection);

#endif
