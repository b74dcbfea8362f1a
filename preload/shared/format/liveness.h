/* Tells whether a run is still being written. The preload and the tools must agree on this. */
#ifndef TSCPROF_SHARED_FORMAT_LIVENESS_H
#define TSCPROF_SHARED_FORMAT_LIVENESS_H

#include "shared/format/trace_format.h"
#include <linux/magic.h>
#include <stdbool.h>

/* A program that exports this symbol is never recorded: the tools do, to spare their input. */
#define LIVENESS_BYSTANDER_SYMBOL "tscprof_bystander"

/* A new run adds this to the name of the trace before it. */
#define LIVENESS_OLD_SUFFIX ".old"

/* The header holds this file's text as it stands, newline and all. */
#define LIVENESS_BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"

/*
 * Whoever maps a trace shares a lock on it, which outlives the descriptor. But overlayfs maps the
 * file underneath, and the lock goes with the descriptor. The type is that of statfs().
 */
static inline bool liveness_mappings_keep_locks(long file_system_type)
{
	return file_system_type != OVERLAYFS_SUPER_MAGIC;
}

struct liveness_host {
	/* Reads a small file into `text` and ends it with a NUL. Returns false if it cannot. */
	bool (*read_file)(const char *path, char *text, uint64_t capacity);
	uint64_t pid_namespace; /* the inode of /proc/self/ns/pid */
};

/*
 * Whether this process of the run may still write. It must be on this boot and in this pid
 * namespace, be no zombie, and not be a later process that was given the same pid.
 */
bool liveness_process_runs(const struct liveness_host *host, const struct trace_header *header,
			   const struct trace_process *process);

/* CLOCK_BOOTTIME when the calling process was created, rounded down; 0 if unknown. */
uint64_t liveness_own_birth_ns(const struct liveness_host *host);

#endif
