/*
 * What an object's code does with addresses, found by reading all of it once. Where in doubt, the
 * answer is the one that leaves the program alone. Callers hold LOCK_BINDING.
 *
 * Reading a very large object would delay start-up by more than a glob is worth, so that is done
 * only if `is_named`: a pattern asked for this very function or library.
 */
#ifndef TSCPROF_ELF_CODE_FACTS_H
#define TSCPROF_ELF_CODE_FACTS_H

#include "elf/object.h"

/* Whether the object gets this address of its own without a look-up, out of our reach. */
bool code_takes_address(struct object *object, uintptr_t address, bool is_named);

/* Whether this GOT slot is only ever the operand of a call or a jump. */
bool code_only_calls_slot(struct object *object, uintptr_t slot, bool is_named);

#endif
