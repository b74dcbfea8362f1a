/* Which file an object is, so that a report can find it and notice a rebuild. */
#ifndef TSCPROF_RUN_IDENTITY_H
#define TSCPROF_RUN_IDENTITY_H

#include "elf/object.h"

void identity_read(struct object *object, const char *loaded_as);

/* The result is never freed. NULL without memory. */
const char *identity_path(const char *loaded_as, bool is_executable);

/* Returns true for the first process of the run that asks about this file. */
bool identity_claim(struct object *object);

/* Of the file, for an object whose `seen` is set. */
uint64_t identity_hash(const struct object *object);

/* What one process has found by reading a file's symbols spares all later ones the work. */
bool identity_needs_no_patch(const struct object *object);
void identity_set_no_patch(const struct object *object);

#endif
