/* What a fold's index holds besides cells, and what the fold keeps about each function. */
#ifndef TSCPROF_SHARED_FOLD_INDEX_H
#define TSCPROF_SHARED_FOLD_INDEX_H

#include "shared/fold/fold.h"

/* Things in the index that are not cells. */
enum index_space {
	INDEX_PATH,
	INDEX_DEFINITION,
	INDEX_VALUE,
	INDEX_GROUP, /* The thread has cells for this path, site and rarity: see absorb.c. */
};

/* What the fold keeps about a function for the current thread. */
struct fold_definition {
	uint64_t slowest;			/* offset of the first of its slow records */
	uint64_t slow_floor_ticks;		/* A call must exceed this once the list is full, */
	uint64_t quickest;			/* and then takes the record at this offset. */
	uint64_t top_ticks[TRACE_INSIDE_CALLS]; /* the slowest first */
	uint32_t slow_count;
	uint32_t value_count;
	int64_t largest_value; /* No value that is kept exactly exceeds it. */
	uint64_t rest_ticks;   /* These three are explained in costly.c. */
	uint32_t tuple_count;
	uint32_t ballots; /* the position of its own, from 1 */
	bool has_slow_values;
	uint32_t times_marked; /* on the fold's `marked_path` */
	uint32_t cut_frame;    /* where its outermost frame with a cut path was last put */
};

/* The bit that no cell key has. */
#define NOT_A_CELL (1ULL << (CELL_KIND_SHIFT - 1))
#define SPACE_MASK 3ULL

static inline uint64_t index_mix(uint64_t word)
{
	word *= WORD_HASH_MULTIPLIER;
	return word ^ word >> 32;
}

/* 61 bits of hash stand for the pair. Its space is exact, so a value never has the wrong type. */
static inline uint64_t index_key(enum index_space space, uint64_t owner, uint64_t subject)
{
	return (index_mix(index_mix(subject) + owner) & ~SPACE_MASK) | NOT_A_CELL | space;
}

/* Returns NULL if nothing is kept about it yet. */
struct fold_definition *find_definition(const struct fold *fold, uint32_t definition);

/* Returns NULL without memory. The pointer lasts until the next call. */
struct fold_definition *index_definition(struct fold *fold, uint32_t definition);

#endif
