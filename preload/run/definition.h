/* One body of a function, as this process knows it. Records are never freed or moved. */
#ifndef TSCPROF_RUN_DEFINITION_H
#define TSCPROF_RUN_DEFINITION_H

#include "elf/object.h"
#include "shared/select/value_plan.h"

struct hook;
struct patch_rules;

/* Whether its calls may be skipped. It is decided once they look dense. */
enum definition_timing {
	TIMING_UNDECIDED,
	TIMING_ALWAYS,
	TIMING_PACED,
	TIMING_PACED_BY_SITE, /* Not every call that reaches it is a new one. */
};

struct definition {
	const char *name;
	uintptr_t address;
	struct object *definer;		       /* NULL if unknown */
	const struct hook *hook;	       /* NULL for most */
	const struct patch_rules *patch_rules; /* NULL unless its code is patched */
	struct trace_definition *record;       /* NULL until its first call */
	const struct value_plan *value_plan;   /* NULL unless its values are tuples */
	uint8_t flags;			       /* enum trace_definition_flags */
	bool is_examined;
	bool reads_caller; /* Its return address must stay, so no call is timed. */
	uint16_t value_source;
	uint32_t patched_bytes; /* the size of a patched function */

	/* These are for stacks.c. */
	bool has_stacks; /* The user wants that of every call. */
	uint32_t floor_ticks;
	uint32_t *longest_leaves; /* TRACE_SLOW_CALLS durations, or NULL */

	/* The rest is for pacing.c. Threads race on the counts, which only steer it. */
	uint8_t timing; /* enum definition_timing */
	uint8_t early_calls;
	uint16_t countdown; /* its index in each thread's table; 0 until it has one */
	uint32_t first_site;
	/* It has shown a long call, and no call is skipped before this. */
	uint64_t timed_until_ticks;
};

/* Whether some value is recorded at each exit. */
static inline bool definition_has_result(const struct definition *definition)
{
	const struct value_plan *plan = definition->value_plan;

	return plan ? plan->count > plan->argument_count
		    : (definition->value_source & VALUE_SOURCE_MASK) == VALUE_SOURCE_RETURN;
}

/* Fills in what follows from the name and the definer. */
void definition_describe(struct definition *definition);

/* Gives it a record in the trace, which cannot be done from inside a critical section. */
void definition_make_countable(struct definition *definition);

/* Under LOCK_CATALOG, during a call to it. The first time, this reads its code. */
bool definition_reads_caller(struct definition *definition);

/* Counts a call that got no site or no ring. Safe from any thread or signal handler. */
void definition_count_unlogged(struct definition *definition, enum trace_cause cause);
/* The same without locks or thread-local storage. Returns false if the catalog lacks it. */
bool definition_try_count(const struct definition *definition, enum trace_cause cause);

#endif
