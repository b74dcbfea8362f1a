/* Packs and unpacks ring events and cell keys. */
#ifndef TSCPROF_SHARED_FORMAT_EVENT_H
#define TSCPROF_SHARED_FORMAT_EVENT_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

#define EVENT_KIND_MASK ((1U << EVENT_KIND_BITS) - 1)
#define EVENT_SITE_FIELD ((uint64_t)(TRACE_MAX_SITES - 1) << EVENT_KIND_BITS)
#define EVENT_STACK_BITS (64 - EVENT_STACK_SHIFT)

/* A region's events have the stack pointer 0, because a region belongs to no frame. */
static inline uint64_t event_tag(uint64_t stack_pointer, uint32_t site, unsigned kind)
{
	return stack_pointer >> EVENT_STACK_DROPPED_BITS << EVENT_STACK_SHIFT |
	       (uint64_t)site << EVENT_KIND_BITS | kind;
}

static inline unsigned event_kind(uint64_t tag)
{
	return tag & EVENT_KIND_MASK;
}

static inline uint32_t event_site(uint64_t tag)
{
	return (tag & EVENT_SITE_FIELD) >> EVENT_KIND_BITS;
}

static inline uint64_t event_stack(uint64_t tag)
{
	return tag >> EVENT_STACK_SHIFT;
}

/* A number of bytes, as a distance between two stack fields. */
#define STACK_DISTANCE(bytes) ((uint64_t)(bytes) >> EVENT_STACK_DROPPED_BITS)

/* A stack's size is not known. This much is deeper than most calls, and within most stacks. */
#define OWN_STACK_BYTES (2 << 20)

/* Whether a stack field lies on the stack that the thread began on. */
static inline bool stack_is_own(const struct trace_thread *thread, uint64_t stack)
{
	return thread->own_stack - stack < STACK_DISTANCE(OWN_STACK_BYTES);
}

/* The second word is always odd, so that a note whose second word is unwritten can be told. */
static inline struct trace_event event_note(unsigned type, uint64_t value)
{
	return (struct trace_event){
		.tag = value << EVENT_STACK_SHIFT | type << EVENT_KIND_BITS | EVENT_NOTE,
		.ticks = value >> EVENT_STACK_BITS << 1 | 1,
	};
}

static inline unsigned event_note_type(struct trace_event note)
{
	return event_site(note.tag);
}

static inline bool event_is_note(struct trace_event event, unsigned type)
{
	return (event.tag & (EVENT_SITE_FIELD | EVENT_KIND_MASK)) == event_note(type, 0).tag &&
	       event.ticks != EVENT_UNSTAMPED;
}

static inline uint64_t event_note_value(struct trace_event note)
{
	return event_stack(note.tag) | note.ticks >> 1 << EVENT_STACK_BITS;
}

static inline bool event_is_tuple_word(struct trace_event event)
{
	return (event.tag & (EVENT_SITE_FIELD | EVENT_KIND_MASK)) ==
	       event_note(NOTE_TUPLE_WORD, 0).tag;
}

/* Buckets are one tick wide at first, then grow in proportion, and keep the order of ticks. */
static inline uint32_t bucket_with_precision(uint64_t ticks, unsigned bits)
{
	unsigned top_bit = 63 ^ __builtin_clzll(ticks | 1U << bits);
	unsigned dropped_bits = top_bit - bits;

	return (dropped_bits << bits) + (ticks >> dropped_bits);
}

static inline uint32_t cell_bucket(uint64_t ticks)
{
	return bucket_with_precision(ticks, CELL_PRECISION_BITS);
}

/* Each bucket lies wholly within one wide bucket. */
static inline uint32_t cell_wide_bucket(uint64_t ticks)
{
	return BUCKET_IS_WIDE | bucket_with_precision(ticks, WIDE_PRECISION_BITS);
}

static inline uint64_t cell_key(uint32_t path, uint32_t site, unsigned kind, uint32_t bucket)
{
	return (uint64_t)path << CELL_PATH_SHIFT | (uint64_t)site << CELL_SITE_SHIFT |
	       kind << CELL_KIND_SHIFT | bucket;
}

static inline uint32_t cell_key_path(uint64_t key)
{
	return key >> CELL_PATH_SHIFT & (TRACE_MAX_PATHS - 1);
}

static inline uint64_t cell_key_with_path(uint64_t key, uint32_t path)
{
	return key ^ cell_key(cell_key_path(key) ^ path, 0, 0, 0);
}

static inline uint64_t cell_key_with_rarity(uint64_t key, unsigned rarity)
{
	return key | (uint64_t)rarity << CELL_RARITY_SHIFT;
}

static inline unsigned cell_key_rarity(uint64_t key)
{
	return key >> CELL_RARITY_SHIFT;
}

static inline uint32_t cell_key_site(uint64_t key)
{
	return key >> CELL_SITE_SHIFT & (TRACE_MAX_SITES - 1);
}

static inline uint32_t cell_key_bucket(uint64_t key)
{
	return key & ((1U << CELL_KIND_SHIFT) - 1);
}

static inline unsigned cell_key_kind(uint64_t key)
{
	return key >> CELL_KIND_SHIFT & (CELL_KIND_LIMIT - 1);
}

static inline bool cell_holds_durations(uint64_t key)
{
	unsigned kind = cell_key_kind(key);

	return kind == CELL_LEAF || kind == CELL_NET || kind == CELL_RAW;
}

/* Summed over any cells, this counts each timed call once. */
static inline uint64_t cell_net_ticks(const struct trace_cell *cell)
{
	unsigned kind = cell_key_kind(cell->key);

	return cell->count && (kind == CELL_LEAF || kind == CELL_NET) ? cell->sum : 0;
}

/* The same key, with the wide bucket of these ticks. */
static inline uint64_t cell_key_widened(uint64_t key, uint64_t ticks)
{
	return key - cell_key_bucket(key) + cell_wide_bucket(ticks);
}

#endif
