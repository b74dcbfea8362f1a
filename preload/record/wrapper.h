/* The records behind the stubs that slots and patches lead to. None is ever freed or moved. */
#ifndef TSCPROF_RECORD_WRAPPER_H
#define TSCPROF_RECORD_WRAPPER_H

#include "arch/arch.h"
#include "arch/layout.h"
#include "run/definition.h"

enum wrapper_role {
	ROLE_TIMED,
	ROLE_TIMED_FROM_EXECUTABLE, /* The default selection, in a pointer that anyone may call. */
	ROLE_HOOK_ONLY,
	ROLE_CALIBRATION,
};

/* One way in to a definition, with a stub of its own. */
struct wrapper {
	/* Among no_countdowns; each thread adds its own shift. */
	const struct trace_countdown *countdown;
	uintptr_t target;  /* the code that runs */
	const void *entry; /* the probe that its stub jumps to */
	struct definition *definition;
	uint8_t role;
	bool has_countdown_stub;
	bool is_detailed; /* It has a hook, values or stacks, which only the general probe sees to.
			   */
	uint32_t last_site; /* of a list of its own; or 0 */
};
LAYOUT_ASSERT(wrapper, countdown, WRAPPER_COUNTDOWN);
LAYOUT_ASSERT(trace_countdown, watched_stack, COUNTDOWN_WATCHED_STACK);
LAYOUT_ASSERT(wrapper, entry, WRAPPER_ENTRY);
LAYOUT_ASSERT(wrapper, target, WRAPPER_TARGET);
_Static_assert(sizeof(struct wrapper) == WRAPPER_BYTES, "WRAPPER_BYTES");

extern struct wrapper wrappers[MAX_WRAPPERS] __attribute__((visibility("hidden")));

/*
 * What a thread that skips no calls has for its table. It stays zero, and so does any table's
 * first.
 */
extern struct trace_countdown no_countdowns[TRACE_COUNTDOWNS] __attribute__((visibility("hidden")));

/* `plain_entry` is the probe for functions without details. */
void wrappers_init(const void *plain_entry);

/* Under LOCK_BINDING, or at start-up. Returns NULL if there is no room. */
struct wrapper *wrapper_add(struct definition *definition, enum wrapper_role role,
			    uintptr_t target);

/* Under LOCK_BINDING. Whether some function is timed that has no patch. */
bool wrappers_time_through_slots(void);

/* Where a hook seldom wants its stand-in, each wrapper is followed by one that leads there. */
static inline struct wrapper *wrapper_twin(struct wrapper *wrapper)
{
	return wrapper + 1;
}

static inline uintptr_t wrapper_stub(const struct wrapper *wrapper)
{
	if (wrapper->has_countdown_stub)
		return (uintptr_t)arch_countdown_stubs +
		       (wrapper - wrappers) * ARCH_COUNTDOWN_STUB_BYTES;
	return (uintptr_t)arch_wrapper_stubs + (wrapper - wrappers) * ARCH_WRAPPER_STUB_BYTES;
}

/* Returns NULL unless the address lies in a wrapper's stub. */
static inline struct wrapper *wrapper_of_stub(uintptr_t address)
{
	uintptr_t index = (address - (uintptr_t)arch_wrapper_stubs) / ARCH_WRAPPER_STUB_BYTES;

	if (index >= MAX_WRAPPERS)
		index = (address - (uintptr_t)arch_countdown_stubs) / ARCH_COUNTDOWN_STUB_BYTES;
	return index < MAX_WRAPPERS ? &wrappers[index] : NULL;
}

#endif
