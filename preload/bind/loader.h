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

/* Takes LOCK_BINDING. Fails in a child that was forked while another thread held it. */
bool loader_lock(void);
void loader_unlock(void);

/* An object's _init is running. */
void loader_object_initialises(uintptr_t address_within);

/* dlopen has returned this object. One that never calls __gmon_start__ is only noticed now. */
void loader_object_is_open(uintptr_t address_within);

/* Returns what dlsym should, given the address that it found. */
uintptr_t loader_wrap_lookup(uintptr_t caller, const char *name, uintptr_t address);

void loader_before_fork(void);
void loader_after_fork(void);
void loader_after_fork_in_child(void);

#endif
