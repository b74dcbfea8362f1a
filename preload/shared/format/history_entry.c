#include "shared/format/history_entry.h"

#define DIGIT_BITS 7
#define MORE_DIGITS (1U << DIGIT_BITS)

uint64_t history_key_of(const struct trace_cell *cell)
{
	return cell_holds_durations(cell->key) ? cell_key_widened(cell->key, cell->min) : cell->key;
}

uint64_t history_key_of_doubling(uint64_t history_key)
{
	return cell_holds_durations(history_key)
		       ? (history_key & -(1ULL << WIDE_PRECISION_BITS)) | BUCKET_IS_DOUBLING
		       : history_key;
}

/* A cell knows its range only for all time. The sum may allow less, and tells a single call's. */
static void narrow_range(struct history_entry *entry, unsigned kind)
{
	if (entry->count == 1) {
		entry->min = entry->max = entry->sum;
		return;
	}
	if (!entry->count || kind == CELL_VALUES)
		return;

	uint64_t width = entry->max - entry->min;
	uint64_t above_min = entry->sum - entry->count * entry->min;
	uint64_t below_max = entry->count * entry->max - entry->sum;

	if (above_min < width)
		entry->max = entry->min + above_min;
	else if (below_max < width)
		entry->min = entry->max - below_max;
}

struct history_entry history_entry_of(const struct trace_cell *cell)
{
	const struct trace_mark *marks = cell_marks(cell);
	unsigned kind = cell_key_kind(cell->key);
	struct history_entry entry = {
		.count = cell->count - marks[0].count,
		.sum = cell->sum - marks[0].sum,
		.min = cell->min,
		.max = cell->max,
		.moment = cell->record.id,
	};

	if (kind == CELL_NET) {
		const struct trace_parent_cell *parent = (const struct trace_parent_cell *)cell;

		entry.child_calls = parent->child_calls - marks[1].count;
		entry.child_ticks = parent->child_ticks - marks[1].sum;
	}
	narrow_range(&entry, kind);
	return entry;
}

static bool is_less(uint64_t left, uint64_t right, unsigned kind)
{
	return kind == CELL_VALUES ? (int64_t)left < (int64_t)right : left < right;
}

void history_entry_add(struct history_entry *sum, const struct history_entry *entry, unsigned kind)
{
	if (!sum->count || is_less(entry->min, sum->min, kind))
		sum->min = entry->min;
	if (!sum->count || is_less(sum->max, entry->max, kind))
		sum->max = entry->max;
	sum->count += entry->count;
	sum->sum += entry->sum;
	sum->child_calls += entry->child_calls;
	sum->child_ticks += entry->child_ticks;
}

static uint8_t *put_number(uint8_t *out, uint64_t number)
{
	for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
		*out++ = number | MORE_DIGITS;
	*out++ = number;
	return out;
}

uint8_t *history_entry_pack(uint8_t *out, const struct history_entry *entry, unsigned kind)
{
	out = put_number(out, entry->moment);
	out = put_number(out, entry->count);
	out = put_number(out, entry->min);
	if (entry->count > 1) {
		out = put_number(out, entry->max - entry->min);
		out = put_number(out, entry->sum - entry->count * entry->min);
	}
	if (kind == CELL_NET) {
		out = put_number(out, entry->child_calls);
		out = put_number(out, entry->child_ticks);
	}
	return out;
}

static inline uint64_t take_number(const uint8_t **next, const uint8_t *end)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && *next < end; shift += DIGIT_BITS) {
		uint64_t digit = *(*next)++;

		number |= (digit & (MORE_DIGITS - 1)) << shift;
		if (digit < MORE_DIGITS)
			break;
	}
	return number;
}

bool history_walk_next(struct history_walk *walk, struct history_entry *entry)
{
	const uint8_t *next = walk->next;

	if (next == walk->end)
		return false;
	entry->moment = take_number(&next, walk->end);
	entry->count = take_number(&next, walk->end);
	entry->sum = entry->max = entry->min = take_number(&next, walk->end);
	if (entry->count > 1) {
		entry->max += take_number(&next, walk->end);
		entry->sum = entry->count * entry->min + take_number(&next, walk->end);
	}
	entry->child_calls = walk->kind == CELL_NET ? take_number(&next, walk->end) : 0;
	entry->child_ticks = walk->kind == CELL_NET ? take_number(&next, walk->end) : 0;
	walk->next = next;
	return true;
}
