/* The functions of libc and the loader that need special care. hooks.c has the reason for each. */
#ifndef TSCPROF_ENTRY_HOOKS_H
#define TSCPROF_ENTRY_HOOKS_H

#include "record/hook.h"

void hooks_init(void);

/* ---- hook_loader.c ---- */

enum hook_verdict hook_before_dlopen(const struct probe_frame *frame);
enum hook_verdict hook_before_dlmopen(const struct probe_frame *frame);
enum hook_verdict hook_before_dlsym(const struct probe_frame *frame);
enum hook_verdict hook_before_dladdr(const struct probe_frame *frame);
hook_stand_in hook_dlopen, hook_dlsym, hook_dladdr;

/* ---- hook_launch.c ---- */

void hook_exec(const struct probe_frame *frame);
void hook_exec_list_with_environment(const struct probe_frame *frame);
void hook_exec_with_environment(const struct probe_frame *frame);
void hook_exec_at(const struct probe_frame *frame);
void hook_exec_descriptor(const struct probe_frame *frame);
enum hook_verdict hook_before_shell(const struct probe_frame *frame);
hook_wide_stand_in hook_spawn;

/* ---- hook_memory.c ---- */

hook_stand_in hook_mlockall;

/* ---- hook_sandbox.c ---- */

enum hook_verdict hook_before_prctl(const struct probe_frame *frame);
enum hook_verdict hook_before_syscall(const struct probe_frame *frame);
hook_stand_in hook_prctl, hook_syscall;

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
/* `name` is the program's pointer, and may be bad. */
void hook_name_own_thread(uintptr_t name);
void hook_thread_exit(const struct probe_frame *frame);
void hook_thread_cancel(const struct probe_frame *frame);

/* ---- hook_clone.c ---- */

enum hook_verdict hook_before_clone(const struct probe_frame *frame);
void hook_clone_unreplaced(const struct probe_frame *frame);
int hook_clone(void *function, void *stack, int flags, void *argument, void *parent_tid,
	       void *thread_pointer, void *child_tid);
void hook_arch_prctl(const struct probe_frame *frame);
void hook_raw_thread_call(const struct probe_frame *frame);

#endif
