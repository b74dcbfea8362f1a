/*
 * The trace's records of processes and of threads. A record never leaves its list, so anyone may
 * walk that at any time; once vacant, it goes to a new tenant. Use these only inside a critical
 * section.
 */
#ifndef TSCPROF_SPACE_POOL_H
#define TSCPROF_SPACE_POOL_H

#include "shared/format/reference.h"
#include "space/space.h"

struct pool;

extern const struct pool process_pool;
extern const struct pool thread_pool;

/*
 * Returns the offset of a record with these contents, or 0. It counts as vacant until
 * pool_publish(), which returns the reference to it.
 */
uint64_t pool_take(const struct pool *pool, const void *contents);
uint64_t pool_publish(const struct pool *pool, uint64_t offset);

/* The record must be vacant. */
void pool_give_back(const struct pool *pool, uint64_t offset);

/* These take a reference or an offset. */
static inline struct trace_process *process_at(uint64_t reference)
{
	return space_at(reference_offset(reference));
}

static inline struct trace_thread *thread_at(uint64_t reference)
{
	return space_at(reference_offset(reference));
}

/* Pairs with pool_publish(). */
static inline uint64_t tenancy_serial(const struct trace_tenancy *tenancy)
{
	return __atomic_load_n(&tenancy->serial, __ATOMIC_SEQ_CST);
}

#endif
