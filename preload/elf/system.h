/*
 * The few functions that we need from libc and the vDSO, taken straight from their symbol tables.
 * Importing them would give us whatever the program or another preload defines under those names.
 */
#ifndef TSCPROF_ELF_SYSTEM_H
#define TSCPROF_ELF_SYSTEM_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <sys/time.h>
#include <time.h>

struct system_functions {
	int (*iterate_objects)(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context);
	int (*find_object)(void *address, void *result); /* NULL before glibc 2.35 */
	int (*describe_address)(const void *address, Dl_info *info, void *map, void *symbol);
	int (*at_exit)(void (*handler)(void *argument, int status), void *argument, void *owner);
	int (*at_fork)(void (*before)(void), void (*parent)(void), void (*child)(void),
		       void *owner);
	unsigned long (*auxiliary_value)(unsigned long type);
	uintptr_t (*own_thread)(void);
	int (*vdso_clock_gettime)(clockid_t clock, struct timespec *now); /* Both may be NULL. */
	int (*vdso_gettimeofday)(struct timeval *now, void *zone);
};

extern struct system_functions system_functions __attribute__((visibility("hidden")));

/* Returns false if there is no glibc. Also sets page_bytes. */
bool system_init(void);

/* The program's argv, which under `ld.so ./app` begins at ./app. NULL if the loader is unknown. */
char **system_arguments(void);

/* Whether the program is one of our own tools. */
bool system_is_bystander(void);

/* If so the program is already running, and it is too late to take part. */
bool system_came_by_dlopen(void);

/* Whether `tscprof -p` had it loaded, and will say what to do. */
bool system_came_by_attach(void);

/* The path by which the loader found this library. */
const char *system_own_path(void);

uintptr_t system_loader_bias(void);

/* What arch_thread_pointer() returns in the thread with this pthread_t. */
uintptr_t system_thread_pointer_of(uintptr_t thread);

/* The calling thread's. */
int system_errno(void);

/* Updates the pointer that getauxval() follows. Returns false if it cannot be found. */
bool system_move_auxiliary_vector(const void *from, const void *to);

#endif
