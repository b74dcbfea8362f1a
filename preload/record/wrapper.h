/* Wrapped functions. Records are never freed or moved, and do not change once they can be reached.
 */
#ifndef TSCPROF_FUNCTION_H
#define TSCPROF_FUNCTION_H

#include "arch/arch.h"
#include "arch/layout.h"

struct hook;
struct object;

/* A function as the trace knows it. */
struct callee {
	const char *name;
	uintptr_t address;
	struct object *definer;		 /* NULL if unknown */
	const struct hook *hook;	 /* NULL for most */
	struct trace_definition *record; /* NULL until its first call */
	uint8_t flags;			 /* enum trace_definition_flags */
	uint16_t value_source;
};

enum function_role {
	ROLE_TIMED,
	ROLE_TIMED_FROM_EXECUTABLE, /* The default selection, in a pointer that anyone may call. */
	ROLE_HOOK_ONLY,
	ROLE_CALIBRATION,
	ROLE_COUNT
};

/* One way in to a callee, with a stub of its own. */
struct function {
	const void *entry; /* the probe that its stub jumps to */
	uintptr_t target;  /* the code that runs */
	struct callee *callee;
	uint8_t role;
	bool is_detailed; /* It has a hook or a value, which only the general probe sees to. */
};
LAYOUT_ASSERT(function, entry, FUNCTION_ENTRY);
LAYOUT_ASSERT(function, target, FUNCTION_TARGET);
_Static_assert(sizeof(struct function) == FUNCTION_BYTES, "FUNCTION_BYTES");

extern struct function functions[MAX_FUNCTIONS] __attribute__((visibility("hidden")));

/* `plain_entry` is the probe for functions without details. */
void functions_init(const void *plain_entry);

/* Under LOCK_BINDING, or at start-up. Returns NULL when the table is full. */
struct function *function_add(struct callee *callee, enum function_role role, uintptr_t target);

static inline uintptr_t function_stub(const struct function *function)
{
	return (uintptr_t)arch_function_stubs + (function - functions) * ARCH_FUNCTION_STUB_BYTES;
}

/* Returns NULL unless the address lies in a function's stub. */
static inline struct function *function_of_stub(uintptr_t address)
{
	uintptr_t index = (address - (uintptr_t)arch_function_stubs) / ARCH_FUNCTION_STUB_BYTES;

	return index < MAX_FUNCTIONS ? &functions[index] : NULL;
}

/* Counts a call that got no site or no ring. Safe from any thread or signal handler. */
void callee_count_unlogged(struct callee *callee);

#endif
