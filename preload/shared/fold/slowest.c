#include "shared/fold/slowest.h"
#include "shared/fold/index.h"
#include "shared/fold/journal.h"

#define JOURNALED_BYTES (offsetof(struct trace_slow, next) - offsetof(struct trace_slow, key))

static uint64_t add_record(struct fold *fold, struct fold_definition *definition)
{
	struct trace_slow *slow = stream_reserve(&fold->results, RECORD_SLOW, sizeof(*slow));

	if (!slow)
		return 0;
	slow->next = definition->slowest;
	definition->slowest = stream_publish(&fold->results, &slow->record);
	definition->slow_count++;
	return definition->slowest;
}

static uint64_t quickest_record(const struct fold *fold, const struct fold_definition *definition)
{
	uint64_t quickest = 0;
	uint64_t least_ticks = UINT64_MAX;

	for (uint64_t offset = definition->slowest; offset;) {
		const struct trace_slow *slow = fold_at(fold, offset);

		if (slow->net_ticks <= least_ticks) {
			least_ticks = slow->net_ticks;
			quickest = offset;
		}
		offset = slow->next;
	}
	return quickest;
}

uint64_t slowest_offer(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	struct fold_definition *definition =
		index_definition(fold, fold->host->describe_site(fold, call->site).definition);

	if (!definition)
		return 0;

	bool is_full = definition->slow_count == TRACE_SLOW_CALLS;

	if (is_full && call->net_ticks <= definition->slow_floor_ticks)
		return definition->slow_floor_ticks;

	uint64_t offset =
		is_full ? quickest_record(fold, definition) : add_record(fold, definition);

	if (!offset)
		return 0;
	journal_save_range(fold, offset + offsetof(struct trace_slow, key), JOURNALED_BYTES);

	struct trace_slow *slow = fold_at(fold, offset);

	slow->key = key;
	slow->net_ticks = call->net_ticks;
	slow->raw_ticks = call->raw_ticks;
	slow->start_ticks = call->start_ticks;
	slow->value = call->value;
	if (definition->slow_count == TRACE_SLOW_CALLS) {
		slow = fold_at(fold, quickest_record(fold, definition));
		definition->slow_floor_ticks = slow->net_ticks;
	}
	return definition->slow_floor_ticks;
}
