#include "shared/fold/slowest.h"
#include "shared/fold/index.h"
#include "shared/fold/inside.h"
#include "shared/fold/journal.h"
#include "shared/format/event.h"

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

/* The records lie far apart, so only a full list is ever walked, and only when it changes. */
static void find_quickest(const struct fold *fold, struct fold_definition *definition)
{
	definition->slow_floor_ticks = UINT64_MAX;
	for (uint64_t offset = definition->slowest; offset;) {
		const struct trace_slow *slow = fold_at(fold, offset);

		if (slow->net_ticks <= definition->slow_floor_ticks) {
			definition->slow_floor_ticks = slow->net_ticks;
			definition->quickest = offset;
		}
		offset = slow->next;
	}
}

static bool keep(struct fold *fold, struct fold_definition *definition, uint64_t key,
		 const struct fold_call *call)
{
	bool is_full = definition->slow_count >= TRACE_SLOW_CALLS;

	if (is_full && call->net_ticks <= definition->slow_floor_ticks)
		return false;

	uint64_t offset = is_full ? definition->quickest : add_record(fold, definition);

	if (!offset)
		return false;
	journal_save_range(fold, offset, sizeof(struct trace_slow));

	struct trace_slow *slow = fold_at(fold, offset);

	slow->record.id = call->nested_probes;
	slow->key = key;
	slow->net_ticks = call->net_ticks;
	slow->raw_ticks = call->raw_ticks;
	slow->start_ticks = call->start_ticks;
	slow->value = call->value;
	slow->stack = call->stack;
	definition->has_slow_values |= call->value != 0;
	if (definition->slow_count >= TRACE_SLOW_CALLS)
		find_quickest(fold, definition);
	return true;
}

/* Returns whether the call is now among the few whose insides are kept. */
static bool enter_top(struct fold_definition *definition, uint64_t net_ticks)
{
	uint64_t *top = definition->top_ticks;
	unsigned rank = TRACE_INSIDE_CALLS - 1;

	if (net_ticks <= top[rank])
		return false;
	for (; rank && top[rank - 1] < net_ticks; rank--)
		top[rank] = top[rank - 1];
	top[rank] = net_ticks;
	return true;
}

uint64_t slowest_offer(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	uint32_t number = fold_definition_at(fold, cell_key_site(key));
	struct fold_definition *definition = index_definition(fold, number);

	if (!definition)
		return 0;
	if (!keep(fold, definition, key, call))
		return definition->slow_floor_ticks;
	if (fold->host->on_slow_floor)
		fold->host->on_slow_floor(fold, call->site, definition->slow_floor_ticks);
	if (enter_top(definition, call->net_ticks))
		inside_keep(fold, number, call);
	return definition->slow_floor_ticks;
}

bool slowest_recall(struct fold *fold, uint64_t offset)
{
	struct trace_slow *slow = fold_at(fold, offset);

	/* The journal has emptied it, and so it belongs to no definition. */
	if (!slow->key)
		return true;

	struct fold_definition *definition =
		index_definition(fold, fold_definition_at(fold, cell_key_site(slow->key)));

	if (!definition)
		return false;
	slow->next = definition->slowest;
	definition->slowest = offset;
	definition->has_slow_values |= slow->value != 0;
	if (++definition->slow_count >= TRACE_SLOW_CALLS)
		find_quickest(fold, definition);
	return true;
}

bool slowest_would_keep(struct fold *fold, uint64_t key, uint64_t net_ticks)
{
	const struct fold_definition *definition =
		find_definition(fold, fold_definition_at(fold, cell_key_site(key)));

	return !definition || definition->slow_count < TRACE_SLOW_CALLS ||
	       net_ticks > definition->slow_floor_ticks;
}

void slowest_absorb(struct fold *fold, uint64_t key, const struct trace_slow *from)
{
	struct fold_definition *definition =
		from->key ? index_definition(fold, fold_definition_at(fold, cell_key_site(key)))
			  : NULL;

	if (definition)
		keep(fold, definition, key,
		     &(struct fold_call){ .start_ticks = from->start_ticks,
					  .raw_ticks = from->raw_ticks,
					  .net_ticks = from->net_ticks,
					  .value = from->value,
					  .stack = from->stack,
					  .nested_probes = from->record.id });
}
