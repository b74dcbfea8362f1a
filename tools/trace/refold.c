#include "trace/refold.h"
#include "base/now.h"
#include "shared/format/value_type.h"
#include <math.h>
#include <string.h>

/* The store is the heap itself, and an offset is an address less this. */
#define HEAP_BASE sizeof(uint64_t)

static uint64_t allocate(struct store *store, size_t bytes)
{
	struct refold *refold = (struct refold *)store;

	return (uintptr_t)*ARRAY_ADD(&refold->allocations, memory_zeroed(1, bytes)) - HEAP_BASE;
}

static struct fold_site describe_site(struct fold *fold, uint32_t number)
{
	const struct refold *refold = fold->context;
	const struct trace_site *site = catalog_site(refold->catalog, number);
	const struct trace_definition *function =
		site ? catalog_definition(refold->catalog, site->definition) : NULL;

	if (!function)
		return (struct fold_site){ 0 };
	return (struct fold_site){
		.definition = site->definition,
		.base_site = site->base_site,
		.flags = site->record.flags,
		.definition_flags = function->record.flags,
		.has_tuples = value_is_tuple(function->value_source),
		.has_no_entry_value = value_is_never_at_entry(function->value_source),
	};
}

/* The new record says who the thread is, and nothing of what has been folded so far. */
static uint64_t add_thread(struct refold *refold, const struct trace_thread *thread)
{
	uint64_t offset = allocate(&refold->store, sizeof(*thread));

	*(struct trace_thread *)store_at(&refold->store, offset) = (struct trace_thread){
		.record = { RECORD_THREAD, thread->record.flags, sizeof(*thread) / WORD_BYTES, 0 },
		.last_ticks = thread->last_ticks,
		.own_stack = thread->own_stack,
	};
	return offset;
}

struct refold *refold_create(const struct trace *trace, const struct catalog *catalog,
			     const struct trace_thread *thread, void *owner)
{
	struct refold *refold = memory_zeroed(1, sizeof(*refold));

	refold->store = (struct store){ .base = (char *)HEAP_BASE, .allocate = allocate };
	refold->host = (struct fold_host){
		.store = &refold->store,
		.header = &trace->header,
		.scratch = heap_scratch,
		.describe_site = describe_site,
		.reading_count = trace->header.reading_count,
	};
	refold->catalog = catalog;
	refold->owner = owner;

	struct fold *fold = &refold->fold;

	fold_init(fold, &refold->host, &refold->log);
	fold->context = refold;
	for (unsigned probe = 0; probe < OUTER_COUNT; probe++)
		fold->outer_ticks_q16[probe] =
			(uint32_t)ldexp(trace->clock.outer_ticks[probe].value, TRACE_FRACTION_BITS);
	fold->long_ticks = (uint64_t)fmin(NS_PER_MS * trace->clock.ticks_per_ns.value, UINT32_MAX);
	fold_begin_thread(fold, refold->thread = add_thread(refold, thread));
	/* The catalog may already say that some sites migrate. */
	fold_forget_sites(fold);
	return refold;
}

void refold_destroy(struct refold *refold)
{
	if (!refold)
		return;
	fold_deinit(&refold->fold);
	ARRAY_EACH(allocation, &refold->allocations)
		free(*allocation);
	ARRAY_FREE(&refold->allocations);
	free(refold);
}

void refold_adopt_countdowns(struct refold *refold, const struct extent *countdowns)
{
	refold->log.countdown_count = countdowns->bytes / sizeof(struct trace_countdown);
	if (!refold->log.countdown_count)
		return;
	refold->log.countdowns = allocate(&refold->store, countdowns->bytes);
	memcpy(store_at(&refold->store, refold->log.countdowns), countdowns->data,
	       countdowns->bytes);
}
