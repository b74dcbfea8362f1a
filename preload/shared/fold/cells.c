#include "shared/fold/cells.h"
#include "shared/fold/budget.h"
#include "shared/fold/costly.h"
#include "shared/fold/history.h"
#include "shared/fold/long_calls.h"
#include "shared/fold/paths.h"
#include "shared/fold/slowest.h"

static bool is_parent_cell(uint64_t key)
{
	return cell_key_kind(key) == CELL_NET;
}

static uint64_t create_cell(struct fold *fold, uint64_t key, uint64_t first_amount)
{
	struct trace_cell *cell =
		stream_reserve(&fold->results, RECORD_CELL, cell_bytes(cell_key_kind(key)));

	if (!cell)
		return 0;
	cell->record.id = fold->history.epoch;
	cell->key = key;
	cell->min = cell->max = first_amount;

	uint64_t offset = stream_publish(&fold->results, &cell->record);

	/* Unindexed, the cell would be made again for each call, until the disk was full. */
	return word_table_add(&fold->index, &fold->host->scratch, key, offset) ? offset : 0;
}

/* A duration whose own bucket has no cell goes to a wide one, unless room is ample. */
static uint64_t find_or_create(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = word_table_find(&fold->index, key);

	if (!offset && cell_holds_durations(key) && budget_room(fold) != ROOM_AMPLE) {
		key = cell_key_widened(key, amount);
		offset = word_table_find(&fold->index, key);
	}
	return offset ?: create_cell(fold, key, amount);
}

/* The range needs no journal entry: a replay widens it in the same way. */
static uint64_t add_to_sums(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = find_or_create(fold, key, amount);

	if (!offset)
		return 0;

	struct trace_parent_cell *parent = fold_at(fold, offset);
	struct trace_cell *cell = &parent->cell;

	if (cell->record.id != fold->history.epoch)
		history_turn_cell(fold, offset);
	journal_save(fold, offset + offsetof(struct trace_cell, count), &cell->count);
	if (is_parent_cell(key))
		journal_save(fold, offset + offsetof(struct trace_parent_cell, child_calls),
			     &parent->child_calls);
	cell->count++;
	cell->sum += amount;
	return offset;
}

static void widen(struct trace_cell *cell, uint64_t amount)
{
	if (amount < cell->min)
		cell->min = amount;
	if (amount > cell->max) {
		cell->max = amount;
		cell->record.flags &= ~CELL_SETTLED;
	}
}

uint64_t cells_add(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = add_to_sums(fold, key, amount);

	if (offset)
		widen(fold_at(fold, offset), amount);
	return offset;
}

uint64_t cells_add_signed(struct fold *fold, uint64_t key, int64_t amount)
{
	uint64_t offset = add_to_sums(fold, key, amount);

	if (offset)
		cell_widen_signed(fold_at(fold, offset), amount);
	return offset;
}

uint64_t cells_add_many(struct fold *fold, uint64_t key, uint64_t count)
{
	uint64_t offset = add_to_sums(fold, key, 0);

	if (offset)
		((struct trace_cell *)fold_at(fold, offset))->count += count - 1;
	return offset;
}

uint64_t cells_add_call(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	uint64_t offset = cells_add(fold, key, call->net_ticks);

	if (!offset)
		return 0;

	struct trace_cell *cell = fold_at(fold, offset);

	if (!(cell->record.flags & CELL_SETTLED) && cell->max <= slowest_offer(fold, key, call) &&
	    !long_calls_include(fold, call->depth, cell->max))
		cell->record.flags |= CELL_SETTLED;
	return offset;
}

bool cells_absorb(struct fold *fold, uint64_t key, const struct trace_cell *cell)
{
	if (!cell->count)
		return true;

	uint64_t offset = find_or_create(fold, key, cell->min);
	struct trace_cell *into = fold_at(fold, offset);

	if (!offset)
		return false;
	if (cell_key_kind(key) == CELL_VALUES) {
		cell_widen_signed(into, (int64_t)cell->min);
		cell_widen_signed(into, (int64_t)cell->max);
	} else {
		widen(into, cell->min);
		widen(into, cell->max);
	}
	return history_absorb_cell(fold, offset, cell);
}

bool cells_recall(struct fold *fold, uint64_t offset)
{
	const struct trace_cell *cell = fold_at(fold, offset);

	return word_table_find(&fold->index, cell->key) ||
	       word_table_add(&fold->index, &fold->host->scratch, cell->key, offset);
}

/* ---- Which path a call's cells go on ---- */

/*
 * A call that has lasted for this part of its thread's life is a trunk of the tree, and keeps its
 * path. The longer a thread lives, the rarer such calls become.
 */
#define TRUNK_PARTS_OF_LIFE 16

static bool is_trunk(const struct fold *fold, const struct fold_call *call)
{
	const struct trace_thread *thread = fold_at(fold, fold->state.thread);

	return call->raw_ticks > (call->start_ticks - thread->start_ticks) / TRUNK_PARTS_OF_LIFE;
}

static bool has_cell(const struct fold *fold, const struct fold_call *call, uint32_t path,
		     unsigned kind, uint64_t ticks)
{
	uint64_t key = key_of_call(call, path, kind, call->cause);

	if (!cell_holds_durations(key))
		return word_table_find(&fold->index, key);
	return word_table_find(&fold->index, key | cell_bucket(ticks)) ||
	       word_table_find(&fold->index, key | cell_wide_bucket(ticks));
}

/* A call's other cells have no buckets, so these two bound them all. */
static bool has_cells(const struct fold *fold, const struct fold_call *call, uint32_t path)
{
	return has_cell(fold, call, path, call->kind, call->net_ticks) &&
	       (call->kind != CELL_NET || has_cell(fold, call, path, CELL_RAW, call->raw_ticks));
}

static uint32_t grouped_path(struct fold *fold, const struct fold_call *call, uint32_t parent)
{
	if (!call->has_value)
		return parent;

	struct fold_site site = fold_describe(fold, call->site);

	return (site.has_tuples ? costly_path : paths_for_value)(fold, parent, site.definition,
								 call->value);
}

/* Without room for the value's path, the call is merely ungrouped. */
uint32_t cells_uncut_path(struct fold *fold, const struct fold_call *call, uint32_t parent)
{
	return grouped_path(fold, call, parent) ?: parent;
}

uint32_t cells_path(struct fold *fold, const struct fold_call *call, uint32_t parent)
{
	uint32_t path = grouped_path(fold, call, parent);

	/* Past the budget, a call that needs a new cell gives up its stack first. */
	if (paths_stack(fold, parent) && budget_room(fold) == ROOM_NONE &&
	    !(path && has_cells(fold, call, path)))
		path = grouped_path(fold, call, parent = paths_without_stack(fold, parent));
	if (!parent || paths_is_cut(fold, parent))
		return path ?: parent;
	if (path &&
	    (budget_room(fold) != ROOM_NONE || has_cells(fold, call, path) || is_trunk(fold, call)))
		return path;
	return cells_uncut_path(fold, call,
				paths_cut_for(fold, parent, fold_definition_at(fold, call->site))
					?: parent);
}
