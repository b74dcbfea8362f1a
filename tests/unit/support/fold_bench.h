/* A fold in plain memory, and random but well-formed programs to feed it. */
#ifndef TSCPROF_TESTS_FOLD_BENCH_H
#define TSCPROF_TESTS_FOLD_BENCH_H

#include "shared/fold/fold.h"
#include "shared/format/event.h"
#include "support/random.h"

/* Site n calls function 1 + (n - 1) % BENCH_FUNCTIONS. */
#define BENCH_FUNCTIONS 4
#define BENCH_SITES 12
/* Tail calls from site 1's callee. */
#define BENCH_TAIL_SITE 100
/* Both are of one region. */
#define BENCH_REGION_SITE 200
#define BENCH_OTHER_REGION_SITE 201

/* The top of the thread's own stack. */
#define BENCH_OWN_STACK 100000

struct fold_bench {
	struct store store;
	size_t used_bytes;
	size_t capacity_bytes;
	struct trace_header header;
	struct fold_host host;
	struct fold fold;
};

/* With `general`, the fold takes none of its short cuts. */
struct fold_bench *fold_bench_create(size_t capacity_bytes, bool general);
void fold_bench_destroy(struct fold_bench *bench);

/* Call it before any event. The run begins at 0 ticks. */
void fold_bench_keep_history(struct fold_bench *bench, uint64_t moment_ticks);

/* Folds the events in segments of this size. */
void fold_bench_feed(struct fold_bench *bench, const struct trace_event *events, size_t count,
		     size_t segment_events);

/* The next record of this kind in the results, after `previous`, which is NULL to begin. */
const void *fold_bench_next(const struct fold_bench *bench, unsigned kind, const void *previous);

struct cell_sums {
	uint64_t count;
	uint64_t sum;
	uint64_t child_ticks;
};

/* Over the cells whose kind is in the mask. Site 0 stands for all. */
struct cell_sums fold_bench_sums(const struct fold_bench *bench, uint32_t site, uint32_t kind_mask);

#define TIMED_KINDS (1U << CELL_LEAF | 1U << CELL_NET)
#define CALL_KINDS ((2U << CELL_LAST_CALL_KIND) - 1)

struct random_program {
	struct trace_event *events;
	size_t count;
	struct {
		uint64_t calls;
		uint64_t returns;
		uint64_t ticks;
	} sites[BENCH_SITES + 1];
};

/* Nested calls and loops, of which some are abandoned or interrupted. Free `events`. */
struct random_program random_program(struct random *random, size_t least_events);

/* Gives some calls a value, and some a look with glimpses of any sites. No count may change. */
void random_program_add_notes(struct random_program *program, struct random *random);

#endif
