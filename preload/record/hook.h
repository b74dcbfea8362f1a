/*
 * How a function gets our attention whether or not it is timed. It is reached through a patched
 * slot like any other, and its hook runs in the general probe, under that probe's rules.
 */
#ifndef TSCPROF_RECORD_HOOK_H
#define TSCPROF_RECORD_HOOK_H

#include "record/wrapper.h"

enum hook_verdict {
	HOOK_MAY_BYPASS, /* Unless a stub is involved, the call can go straight to the function. */
	HOOK_MUST_REPLACE, /* It must go to the stand-in. */
	HOOK_MUST_BYPASS,  /* It must keep its own return address, and so cannot be timed. */
};

/* Takes the function's own arguments, then its true return address and its definition. */
typedef uintptr_t hook_stand_in(uintptr_t first, uintptr_t second, uintptr_t third,
				uintptr_t fourth, uintptr_t caller,
				const struct definition *definition);

/* For a function that needs all six registers. It finds its definition in hook_wide_definition. */
typedef uintptr_t hook_wide_stand_in(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
				     uintptr_t);
extern __thread const struct definition *hook_wide_definition __attribute__((visibility("hidden")));

/*
 * Whose function of that name is meant. Anyone may give the name to one that does something else.
 */
enum hook_owner {
	/* glibc's, or one that stands in front of it and looks it up to pass calls on */
	HOOK_IN_LIBC,
	HOOK_IN_LOADER, /* glibc's, or any that stands in front of it */
	HOOK_ANYWHERE,	/* The name is reserved, and a runtime may be linked into any object. */
};

/* Any member but the name may be NULL. */
struct hook {
	const char *name;
	enum hook_verdict (*before)(const struct probe_frame *frame);
	void (*after_entry)(const struct probe_frame *frame); /* once the entry is recorded */
	/*
	 * Follows `before`, unless that replaces the call. Also in a foreign thread or a section.
	 */
	void (*in_any_thread)(const struct probe_frame *frame);
	hook_stand_in *stand_in;
	hook_wide_stand_in *wide_stand_in;
	bool is_seldom_replaced; /* Only HOOK_MUST_REPLACE leads to the stand-in, timed or not. */
	enum hook_owner owner;
};

/* At start-up, before anything is bound. The table must last. */
void hook_set_table(const struct hook *table, size_t count);
/* The hook that a function of this name may need, and the one that this definer's does. */
const struct hook *hook_find(const char *name);
const struct hook *hook_of(const char *name, const struct object *definer);

/* Whether the object imports dlsym or dlvsym. */
bool hook_may_look_up(const struct dynamic *dynamic);

/* The stand-in, or else the function itself. */
static inline uintptr_t hook_target(const struct definition *definition)
{
	if (definition->hook && definition->hook->wide_stand_in)
		return (uintptr_t)definition->hook->wide_stand_in;
	return definition->hook && definition->hook->stand_in
		       ? (uintptr_t)definition->hook->stand_in
		       : definition->address;
}

enum hook_verdict hook_before(const struct hook *hook, const struct probe_frame *frame);
void hook_after_entry(const struct hook *hook, const struct probe_frame *frame);
void hook_prepare_stand_in(const struct definition *definition, struct probe_frame *frame);

#endif
