/* Keeps up with the loader: binds each object as it arrives, and wraps what dlsym returns. */
#ifndef TSCPROF_BIND_LOADER_H
#define TSCPROF_BIND_LOADER_H

#include <stdbool.h>
#include <stdint.h>
#include <tscprof.h>

/* These four are for inside a critical section. */
void loader_bind_at_start(const struct tscprof_hooks_ *region_hooks);

/* The program has been handed this address, so its object is ready to be bound. */
void loader_notice_object(uintptr_t address);

/* Takes LOCK_BINDING. Fails after a detach, and in a child forked while another thread held it. */
bool loader_lock(void);
void loader_unlock(void);

/* An object's _init is running. */
void loader_object_initialises(uintptr_t address_within);

/* dlopen has returned this object. One that never calls __gmon_start__ is only noticed now. */
void loader_object_is_open(uintptr_t address_within);

/* Returns what dlsym should, given the address that it found. */
uintptr_t loader_wrap_lookup(uintptr_t caller, const char *name, uintptr_t address);

/* Until the second, a fork in another thread waits: for binding, and half a second more at most. */
void loader_hold_forks(void);
void loader_allow_forks(void);

/*
 * These are for between those two, inside a critical section. The first runs the work under
 * LOCK_BINDING, with our list of objects up to date and none unloaded meanwhile. The second
 * restores every slot, once the run is closed, and returns false if one stays.
 */
bool loader_run_locked(bool (*work)(void));
bool loader_unbind(void);

void loader_before_fork(void);
void loader_after_fork(void);
void loader_after_fork_in_child(void);

#endif
