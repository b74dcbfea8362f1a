/* What some calls with one key added up to in one interval, and how a history packs that. */
#ifndef TSCPROF_SHARED_FORMAT_HISTORY_ENTRY_H
#define TSCPROF_SHARED_FORMAT_HISTORY_ENTRY_H

#include "shared/format/event.h"
#include <stddef.h>

/* The figures mean what they do in a cell of the same kind. */
struct history_entry {
	uint64_t count;
	uint64_t sum;
	uint64_t min;
	uint64_t max;
	uint64_t child_calls;
	uint64_t child_ticks;
	uint32_t moment;
};

#define HISTORY_ENTRY_MOST_BYTES 65

/* The key of the history that a cell's calls go to. */
uint64_t history_key_of(const struct trace_cell *cell);

/* The same for all the wide buckets of one doubling. A key that has no durations stays as it is. */
uint64_t history_key_of_doubling(uint64_t history_key);

static inline size_t cell_bytes_without_marks(unsigned kind)
{
	return kind == CELL_NET ? sizeof(struct trace_parent_cell) : sizeof(struct trace_cell);
}

static inline size_t cell_bytes(unsigned kind)
{
	return cell_bytes_without_marks(kind) +
	       (kind == CELL_NET ? 2 : 1) * sizeof(struct trace_mark);
}

static inline struct trace_mark *cell_marks(const struct trace_cell *cell)
{
	return (void *)((char *)cell + cell_bytes_without_marks(cell_key_kind(cell->key)));
}

/* The calls that are in the cell and not yet in a history. Their count may be 0. */
struct history_entry history_entry_of(const struct trace_cell *cell);

/* `sum` keeps its moment. Its count may be 0. */
void history_entry_add(struct history_entry *sum, const struct history_entry *entry, unsigned kind);

/* Returns the end of what it wrote. */
uint8_t *history_entry_pack(uint8_t *out, const struct history_entry *entry, unsigned kind);

struct history_walk {
	const uint8_t *next;
	const uint8_t *end;
	unsigned kind;
};

/* The record must hold as many bytes as its id says. Any bytes are safe. */
static inline struct history_walk history_walk_over(const struct trace_history *history)
{
	return (struct history_walk){ history->packed, history->packed + history->record.id,
				      cell_key_kind(history->key) };
}

bool history_walk_next(struct history_walk *walk, struct history_entry *entry);

#endif
