/*
 * A running process, seen from outside. It is held by descriptors, which lead nowhere once it has
 * gone, whoever has its pid by then.
 */
#ifndef TSCPROF_TOOLS_ATTACH_TARGET_H
#define TSCPROF_TOOLS_ATTACH_TARGET_H

#include "base/array.h"
#include "base/error.h"
#include "base/now.h"
#include "shared/text/proc_stat.h"
#include <stdbool.h>
#include <stdint.h>

/* How long tscprof waits for a process to come to a point where it can go on. */
#define PATIENCE_NS (5 * NS_PER_SECOND)

struct target {
	pid_t pid;
	int directory; /* /proc/PID */
	int handle;    /* a pidfd */
	int memory;
	uint64_t probe;	 /* an address that is mapped until the program ends */
	bool has_joined; /* It has been seen to map the trace. */
};

typedef ARRAY(pid_t) pid_array;

/* Errors here and elsewhere in this directory are clauses about "it". Close it either way. */
struct error *target_open(struct target *target, pid_t pid);
void target_close(struct target *target);

/*
 * In `app & tscprof -p $!`, the pid is at first a shell's, and then perhaps that of env or nice.
 * This waits until a new process sleeps or has worked for a while, and holds its program then.
 */
struct error *target_await_start(struct target *target);

/* Whether it has exited, or has executed another program. */
bool target_is_gone(const struct target *target);
struct error *target_check_present(const struct target *target);
/* It may have become undumpable since it was opened, which leaves us only its memory. */
struct error *target_check_allowed(const struct target *target);

/* Both move all of the bytes, or fail. A write also reaches read-only code. */
bool target_read(const struct target *target, uint64_t address, void *into, size_t bytes);
bool target_write(const struct target *target, uint64_t address, const void *from, size_t bytes);

/* A file below /proc/PID, with a NUL added, or NULL. The caller frees it. `bytes` may be NULL. */
char *target_file(const struct target *target, size_t *bytes, const char *format, ...)
	PRINTF_LIKE(3);

/* A file as /proc/PID/maps has it. On btrfs and overlayfs, stat() may give other numbers. */
struct file_id {
	dev_t device;
	uint64_t inode;
};

struct file_id file_id_of_own_mapping(const void *address);
bool target_maps_file(const struct target *target, struct file_id file);

/* The text after "NAME:\t" in a status file, or "". Either may be given a NULL file. */
const char *status_field(const char *status, const char *name);
long status_number(const char *status, const char *name);

/* The state is given as its letter. Returns 0 for a task that has gone. */
uint64_t pid_stat(pid_t pid, enum stat_field field);
uint64_t thread_stat(const struct target *target, pid_t tid, enum stat_field field);
bool thread_is_dead(const struct target *target, pid_t tid);

#define SYSTEM_CALL_ARGUMENTS 6

struct sleeping_call {
	long number; /* negative if the thread is not asleep in any */
	uint64_t arguments[SYSTEM_CALL_ARGUMENTS];
	uint64_t stack_pointer;
	uint64_t address;
};

struct sleeping_call thread_sleeping_call(const struct target *target, pid_t tid);

/* Replaces the array's contents with the threads that can run the program's code. */
void target_threads(const struct target *target, pid_array *tids);

/* Adds the children that this thread has made, and that nobody has waited for. */
void thread_children(const struct target *target, pid_t tid, pid_array *children);

enum parenthood {
	PARENT_NO,
	PARENT_MAYBE, /* It may be in the middle of a fork, and its process has forked before. */
	PARENT_YES,
};

enum parenthood thread_parenthood(const struct target *target, pid_t tid);

/* Adds the numbers that name a directory's entries. */
void pids_list(int parent, const char *directory, pid_array *pids);
bool pids_hold(const pid_array *pids, pid_t pid);

/* An entry of the auxiliary vector, or 0. */
uint64_t target_auxiliary_value(const struct target *target, uint64_t type);

/* Where glibc keeps a thread's robust list, at a fixed distance from its thread pointer; or 0. */
uint64_t thread_robust_list(pid_t tid);

#endif
