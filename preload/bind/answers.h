/*
 * The questions of elf/code_facts.h, with the answers kept in the trace. A build starts one
 * compiler a thousand times, and only the first need read its code. Callers hold LOCK_BINDING.
 */
#ifndef TSCPROF_BIND_ANSWERS_H
#define TSCPROF_BIND_ANSWERS_H

#include "elf/object.h"

bool answers_takes_address(struct object *object, uintptr_t address, bool is_named);
bool answers_only_calls_slot(struct object *object, uintptr_t slot, bool is_named);

#endif
