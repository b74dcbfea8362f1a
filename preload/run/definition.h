/* One body of a function, as this process knows it. Records are never freed or moved. */
#ifndef TSCPROF_RUN_DEFINITION_H
#define TSCPROF_RUN_DEFINITION_H

#include "elf/object.h"

struct hook;
struct patch_rules;

struct definition {
	const char *name;
	uintptr_t address;
	struct object *definer;		       /* NULL if unknown */
	const struct hook *hook;	       /* NULL for most */
	const struct patch_rules *patch_rules; /* NULL unless its code is patched */
	struct trace_definition *record;       /* NULL until its first call */
	uint8_t flags;			       /* enum trace_definition_flags */
	uint16_t value_source;
};

/* Fills in what follows from the name and the definer. */
void definition_describe(struct definition *definition);

/* Counts a call that got no site or no ring. Safe from any thread or signal handler. */
void definition_count_unlogged(struct definition *definition);

#endif
