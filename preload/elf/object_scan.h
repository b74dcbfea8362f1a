/* Reads all of an object's code. Both scans err towards reporting too much. */
#ifndef TSCPROF_ELF_OBJECT_SCAN_H
#define TSCPROF_ELF_OBJECT_SCAN_H

#include "arch/branches.h"
#include "elf/object.h"

/* Reports each address, of code or not, that it gets without a look-up and without a constant. */
void object_scan_addresses(const struct object *object,
			   void (*found)(void *context, uintptr_t address), void *context);

/* Reports each long branch within its code. */
void object_scan_branches(const struct object *object,
			  void (*found)(void *context, const struct branch *branch), void *context);

#endif
