/*
 * Functions that need our attention whether or not they are timed. They are reached through
 * patched slots like any other, and their hooks run in the general probe, under its rules.
 */
#ifndef TSCPROF_HOOK_H
#define TSCPROF_HOOK_H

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

/* Any member but the name may be NULL. */
struct hook {
	const char *name;
	enum hook_verdict (*before)(const struct probe_frame *frame);
	void (*after_entry)(const struct probe_frame *frame); /* once the entry is recorded */
	hook_stand_in *stand_in;
	hook_wide_stand_in *wide_stand_in;
};

const struct hook *hook_find(const char *name);

/* The code that a timed call to this function runs. */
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

/* ---- hook_loader.c ---- */

enum hook_verdict hook_before_dlopen(const struct probe_frame *frame);
enum hook_verdict hook_before_dlmopen(const struct probe_frame *frame);
enum hook_verdict hook_before_dlsym(const struct probe_frame *frame);
enum hook_verdict hook_before_dladdr(const struct probe_frame *frame);
hook_stand_in hook_dlopen, hook_dlsym, hook_dladdr;

/* ---- hook_launch.c ---- */

void hook_exec(const struct probe_frame *frame);
void hook_exec_at(const struct probe_frame *frame);
void hook_exec_descriptor(const struct probe_frame *frame);
enum hook_verdict hook_before_shell(const struct probe_frame *frame);
hook_wide_stand_in hook_spawn;

/* ---- hook_memory.c ---- */

hook_stand_in hook_mlockall;

/* ---- hook_sandbox.c ---- */

enum hook_verdict hook_before_prctl(const struct probe_frame *frame);
enum hook_verdict hook_before_syscall(const struct probe_frame *frame);

/* ---- hook_process.c ---- */

void hook_exit_now(const struct probe_frame *frame);
void hook_abort(const struct probe_frame *frame);
enum hook_verdict hook_before_setrlimit(const struct probe_frame *frame);
enum hook_verdict hook_before_prlimit(const struct probe_frame *frame);
enum hook_verdict hook_before_new_user(const struct probe_frame *frame);
enum hook_verdict hook_before_new_root(const struct probe_frame *frame);

/* ---- hook_thread.c ---- */

enum hook_verdict hook_before_catch(const struct probe_frame *frame);
void hook_longjmp(const struct probe_frame *frame);
enum hook_verdict hook_before_setname(const struct probe_frame *frame);
enum hook_verdict hook_before_clone(const struct probe_frame *frame);
/* `name` is the program's pointer, and may be bad. */
void hook_name_own_thread(uintptr_t name);

#endif
