/*
 * Names this process's objects, functions and sites in the trace, each when it is first needed.
 * Callers hold LOCK_CATALOG. Those that return a number or a record return 0 if there is no room.
 */
#ifndef TSCPROF_RUN_CATALOG_H
#define TSCPROF_RUN_CATALOG_H

#include "run/definition.h"
#include "shared/format/stack_budget.h"

/* Tells a new process's record how much of the catalog it was forked with. */
void catalog_set_inheritance(struct trace_process *record);

/* Whether anything has been numbered beyond what this record inherited. */
bool catalog_has_grown_since(const struct trace_process *record);

uint32_t catalog_object(struct object *object);
uint32_t catalog_definition(struct definition *definition);

uint32_t catalog_site_count(void);
/* Before the process registers: an earlier attach has used this many numbers. */
void catalog_inherit_sites(uint32_t count);
/* `site` is the next number, or one of those that catalog_inherit_sites() set aside. */
struct trace_site *catalog_add_site(uint32_t site, struct definition *definition,
				    struct object *caller, uintptr_t return_address, uint8_t flags,
				    uint32_t base_site);

/* With room, a whole stack may be added. Without, only a root. */
bool catalog_has_room_for_stacks(enum stack_claim claim);
uint32_t catalog_add_stack(uint32_t callers, struct object *object, uintptr_t return_address,
			   uint8_t flags);

/* `definer` may be NULL. */
void catalog_add_finding(uint32_t pattern, enum trace_finding_status status, struct object *definer,
			 const char *name, const char *detail, uint32_t distance);

#endif
