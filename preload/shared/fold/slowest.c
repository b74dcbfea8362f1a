#include "shared/fold/slowest.h"
#include "shared/fold/index.h"
#include "shared/fold/inside.h"
#include "shared/fold/journal.h"
#include "shared/format/event.h"

#define JOURNALED_BYTES offsetof(struct trace_slow, next)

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

/* What one walk over a definition's list shows. */
struct standing {
	uint64_t quickest; /* offset */
	uint64_t least_ticks;
	uint64_t next_least_ticks;
	unsigned rank; /* The calls that were at least as slow as the one that is offered. */
};

static struct standing survey(const struct fold *fold, const struct fold_definition *definition,
			      uint64_t net_ticks)
{
	struct standing standing = { .least_ticks = UINT64_MAX, .next_least_ticks = UINT64_MAX };

	for (uint64_t offset = definition->slowest; offset;) {
		const struct trace_slow *slow = fold_at(fold, offset);

		standing.rank += slow->net_ticks >= net_ticks;
		if (slow->net_ticks <= standing.least_ticks) {
			standing.next_least_ticks = standing.least_ticks;
			standing.least_ticks = slow->net_ticks;
			standing.quickest = offset;
		} else if (slow->net_ticks < standing.next_least_ticks) {
			standing.next_least_ticks = slow->net_ticks;
		}
		offset = slow->next;
	}
	return standing;
}

static uint64_t least_of(uint64_t left, uint64_t right)
{
	return left < right ? left : right;
}

/* Returns the call's rank, from 0, or TRACE_SLOW_CALLS if it was not kept. */
static unsigned keep(struct fold *fold, struct fold_definition *definition, uint64_t key,
		     const struct fold_call *call)
{
	bool is_full = definition->slow_count >= TRACE_SLOW_CALLS;

	if (is_full && call->net_ticks <= definition->slow_floor_ticks)
		return TRACE_SLOW_CALLS;

	struct standing standing = survey(fold, definition, call->net_ticks);
	uint64_t offset = is_full ? standing.quickest : add_record(fold, definition);

	if (!offset)
		return TRACE_SLOW_CALLS;
	journal_save_range(fold, offset, JOURNALED_BYTES);

	struct trace_slow *slow = fold_at(fold, offset);

	slow->record.id = call->nested_probes;
	slow->key = key;
	slow->net_ticks = call->net_ticks;
	slow->raw_ticks = call->raw_ticks;
	slow->start_ticks = call->start_ticks;
	slow->value = call->value;
	if (definition->slow_count >= TRACE_SLOW_CALLS)
		definition->slow_floor_ticks =
			least_of(call->net_ticks,
				 is_full ? standing.next_least_ticks : standing.least_ticks);
	return standing.rank;
}

static uint32_t definition_of(struct fold *fold, uint64_t key)
{
	return fold->host->describe_site(fold, cell_key_site(key)).definition;
}

uint64_t slowest_offer(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	uint32_t number = definition_of(fold, key);
	struct fold_definition *definition = index_definition(fold, number);

	if (!definition)
		return 0;
	if (keep(fold, definition, key, call) < TRACE_INSIDE_CALLS)
		inside_keep(fold, number, call);
	return definition->slow_floor_ticks;
}

bool slowest_recall(struct fold *fold, uint64_t offset)
{
	struct trace_slow *slow = fold_at(fold, offset);

	/* The journal has emptied it, and so it belongs to no definition. */
	if (!slow->key)
		return true;

	struct fold_definition *definition = index_definition(fold, definition_of(fold, slow->key));

	if (!definition)
		return false;
	slow->next = definition->slowest;
	definition->slowest = offset;
	if (++definition->slow_count >= TRACE_SLOW_CALLS)
		definition->slow_floor_ticks = survey(fold, definition, 0).least_ticks;
	return true;
}

void slowest_absorb(struct fold *fold, uint64_t key, const struct trace_slow *from)
{
	struct fold_definition *definition =
		from->key ? index_definition(fold, definition_of(fold, key)) : NULL;

	if (definition)
		keep(fold, definition, key,
		     &(struct fold_call){ .start_ticks = from->start_ticks,
					  .raw_ticks = from->raw_ticks,
					  .net_ticks = from->net_ticks,
					  .value = from->value,
					  .nested_probes = from->record.id });
}
