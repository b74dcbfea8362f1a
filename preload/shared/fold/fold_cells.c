/* Finds, creates and adds to cells. */
#include "shared/fold/fold_parts.h"

static bool is_parent_cell(uint64_t key)
{
	return cell_key_kind(key) == CELL_NET;
}

static uint64_t create_cell(struct fold *fold, uint64_t key, uint64_t first_amount)
{
	size_t bytes =
		is_parent_cell(key) ? sizeof(struct trace_parent_cell) : sizeof(struct trace_cell);
	struct trace_cell *cell = stream_reserve(&fold->results, RECORD_CELL, bytes);

	if (!cell)
		return 0;
	cell->key = key;
	cell->min = cell->max = first_amount;

	uint64_t offset = stream_publish(&fold->results, &cell->record);

	/* Unindexed, the cell would be made again for each call, until the disk was full. */
	return word_table_add(&fold->index, &fold->host->scratch, key, offset) ? offset : 0;
}

/* The range needs no journal entry: a replay widens it in the same way. */
static uint64_t add_to_sums(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = word_table_find(&fold->index, key);

	if (!offset && !(offset = create_cell(fold, key, amount)))
		return 0;

	struct trace_parent_cell *parent = fold_at(fold, offset);
	struct trace_cell *cell = &parent->cell;

	journal_save(fold, offset + offsetof(struct trace_cell, count), &cell->count);
	if (is_parent_cell(key))
		journal_save(fold, offset + offsetof(struct trace_parent_cell, child_calls),
			     &parent->child_calls);
	cell->count++;
	cell->sum += amount;
	return offset;
}

uint64_t cells_add(struct fold *fold, uint64_t key, uint64_t amount)
{
	uint64_t offset = add_to_sums(fold, key, amount);

	if (!offset)
		return 0;

	struct trace_cell *cell = fold_at(fold, offset);

	if (amount < cell->min)
		cell->min = amount;
	if (amount > cell->max) {
		cell->max = amount;
		cell->record.flags &= ~CELL_SETTLED;
	}
	return offset;
}

uint64_t cells_add_signed(struct fold *fold, uint64_t key, int64_t amount)
{
	uint64_t offset = add_to_sums(fold, key, amount);

	if (!offset)
		return 0;

	struct trace_cell *cell = fold_at(fold, offset);

	if (amount < (int64_t)cell->min)
		cell->min = amount;
	if (amount > (int64_t)cell->max)
		cell->max = amount;
	return offset;
}

uint64_t cells_add_call(struct fold *fold, uint64_t key, const struct fold_call *call)
{
	uint64_t offset = cells_add(fold, key, call->net_ticks);

	if (!offset)
		return 0;

	struct trace_cell *cell = fold_at(fold, offset);

	if (!(cell->record.flags & CELL_SETTLED) && cell->max <= slowest_offer(fold, key, call))
		cell->record.flags |= CELL_SETTLED;
	return offset;
}
