/* Puts stubs into a fresh object's relocated words. Callers hold what pointers.h asks for. */
#ifndef TSCPROF_BIND_SLOTS_H
#define TSCPROF_BIND_SLOTS_H

#include "elf/object.h"

void slots_bind_by_name(struct object *object);

/* Once all fresh objects are bound by name: aliases, and data copied into the executable. */
void slots_bind_by_value(struct object *object);

#endif
