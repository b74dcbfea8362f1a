#include "space/pool.h"
#include "space/free_list.h"
#include <string.h>

/* All but the first are offsets: of the pool's words in the header, and of its words in a record.
 */
struct pool {
	size_t record_bytes;
	size_t last_at;
	size_t state_at;
	size_t previous_at;
	size_t tenancy_at;
};

#define POOL(record, last, state)                                                                \
	{                                                                                        \
		sizeof(struct record), offsetof(struct trace_header, last),                      \
			offsetof(struct trace_header, state), offsetof(struct record, previous), \
			offsetof(struct record, tenancy)                                         \
	}

const struct pool process_pool = POOL(trace_process, last_process, processes);
const struct pool thread_pool = POOL(trace_thread, last_thread, threads);

#define FIRST_VACANT_SERIAL 1

static struct trace_pool *state_of(const struct pool *pool)
{
	return space_at(pool->state_at);
}

static struct trace_tenancy *tenancy_of(const struct pool *pool, uint64_t offset)
{
	return space_at(offset + pool->tenancy_at);
}

static size_t link_at(const struct pool *pool)
{
	return pool->tenancy_at + offsetof(struct trace_tenancy, next_vacant);
}

static uint64_t add_record(const struct pool *pool)
{
	uint64_t offset = space_allocate(pool->record_bytes);

	if (!offset)
		return 0;
	tenancy_of(pool, offset)->serial = FIRST_VACANT_SERIAL;
	/* Pairs with whoever walks the list: a record leads on before it is named. */
	while (!__atomic_compare_exchange_n((uint64_t *)space_at(pool->last_at),
					    (uint64_t *)space_at(offset + pool->previous_at),
					    offset, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		continue;
	return offset;
}

uint64_t pool_take(const struct pool *pool, const void *contents)
{
	uint64_t offset = free_list_pop(&state_of(pool)->vacant, link_at(pool));

	if (offset)
		space_count_taken(pool->record_bytes);
	else if (!(offset = add_record(pool)))
		return 0;
	for (size_t at = 0; at < pool->record_bytes; at += WORD_BYTES)
		if (at != pool->previous_at &&
		    at - pool->tenancy_at >= sizeof(struct trace_tenancy))
			memcpy(space_at(offset + at), (const char *)contents + at, WORD_BYTES);
	return offset;
}

uint64_t pool_publish(const struct pool *pool, uint64_t offset)
{
	uint64_t serial =
		__atomic_fetch_add(&state_of(pool)->next_serial, SERIAL_STEP, __ATOMIC_SEQ_CST);

	/* Pairs with tenancy_serial(): a record is whole before it has a tenant. */
	__atomic_store_n(&tenancy_of(pool, offset)->serial, serial, __ATOMIC_SEQ_CST);
	return reference_to(offset, serial);
}

void pool_give_back(const struct pool *pool, uint64_t offset)
{
	free_list_push(&state_of(pool)->vacant, offset, link_at(pool));
}
