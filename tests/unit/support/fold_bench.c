#include "support/fold_bench.h"
#include "shared/fold/history.h"
#include "support/unit.h"
#include <stdlib.h>

#define MAX_PROGRAM_DEPTH 40
#define LOOP_CALLS 30
#define FRAME_BYTES 48
#define OTHER_STACK_BYTES 65536
#define STACK_TOP 0x7ffc00000000ULL

static uint64_t allocate(struct store *store, size_t bytes)
{
	struct fold_bench *bench = (struct fold_bench *)store;

	if (bytes > bench->capacity_bytes - bench->used_bytes)
		return 0;
	bench->used_bytes += bytes;
	return bench->used_bytes - bytes;
}

static void *allocate_scratch(size_t bytes)
{
	return calloc(1, bytes);
}

static void release_scratch(void *memory, size_t bytes)
{
	(void)bytes;
	free(memory);
}

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	(void)fold;
	if (site == BENCH_TAIL_SITE)
		return (struct fold_site){ .definition = 2, .base_site = 1, .flags = SITE_TAIL };
	if (site == BENCH_REGION_SITE || site == BENCH_OTHER_REGION_SITE)
		return (struct fold_site){ .definition = BENCH_FUNCTIONS + 1,
					   .flags = PROBE_REGION };
	if (!site || site > BENCH_SITES)
		return (struct fold_site){ 0 };
	return (struct fold_site){ .definition = 1 + (site - 1) % BENCH_FUNCTIONS };
}

static void ignore_call(struct fold *fold, const struct fold_call *call)
{
	(void)fold;
	(void)call;
}

struct fold_bench *fold_bench_create(size_t capacity_bytes, bool general)
{
	struct fold_bench *bench = calloc(1, sizeof(*bench));

	assert_non_null(bench);
	bench->store = (struct store){ .base = calloc(1, capacity_bytes), .allocate = allocate };
	bench->capacity_bytes = capacity_bytes;
	bench->used_bytes = sizeof(struct trace_log);
	bench->host = (struct fold_host){
		.store = &bench->store,
		.scratch = { .allocate = allocate_scratch, .release = release_scratch },
		.describe_site = describe_site,
		.on_call = general ? ignore_call : NULL,
	};
	fold_init(&bench->fold, &bench->host, store_at(&bench->store, 0));

	uint64_t thread = allocate(&bench->store, sizeof(struct trace_thread));

	assert_true(thread);
	*(struct trace_thread *)store_at(&bench->store, thread) =
		(struct trace_thread){ .own_stack = STACK_DISTANCE(BENCH_OWN_STACK) };
	fold_begin_thread(&bench->fold, thread);
	return bench;
}

void fold_bench_destroy(struct fold_bench *bench)
{
	fold_deinit(&bench->fold);
	free(bench->store.base);
	free(bench);
}

void fold_bench_keep_history(struct fold_bench *bench, uint64_t moment_ticks)
{
	bench->header.moment_ticks = moment_ticks;
	bench->host.header = &bench->header;
	history_forget(&bench->fold);
}

void fold_bench_feed(struct fold_bench *bench, const struct trace_event *events, size_t count,
		     size_t segment_events)
{
	for (size_t done = 0; done < count; done += segment_events)
		fold_events(&bench->fold, 1 + done / segment_events, events + done, 0,
			    count - done < segment_events ? count - done : segment_events);
}

const void *fold_bench_next(const struct fold_bench *bench, unsigned kind, const void *previous)
{
	const struct trace_record *last = previous;
	const char *from = last ? (const char *)previous + last->words * sizeof(uint64_t) : NULL;

	for (uint64_t offset = *bench->fold.results.first_block; offset;) {
		const struct trace_block *block = store_at(&bench->store, offset);
		const char *start = (const char *)(block + 1);

		/* Blocks are allocated in order. */
		for (const char *at = from > start ? from : start;
		     at < start + block->used_bytes;) {
			const struct trace_record *record = (const void *)at;

			if (record->kind == kind)
				return record;
			at += record->words * sizeof(uint64_t);
		}
		offset = block->next;
	}
	return NULL;
}

struct cell_sums fold_bench_sums(const struct fold_bench *bench, uint32_t site, uint32_t kind_mask)
{
	struct cell_sums sums = { 0 };

	for (const struct trace_cell *cell = NULL;
	     (cell = fold_bench_next(bench, RECORD_CELL, cell));) {
		if (!(kind_mask >> cell_key_kind(cell->key) & 1) ||
		    (site && cell_key_site(cell->key) != site))
			continue;
		sums.count += cell->count;
		sums.sum += cell->sum;
		if (cell_key_kind(cell->key) == CELL_NET)
			sums.child_ticks += ((const struct trace_parent_cell *)cell)->child_ticks;
	}
	return sums;
}

struct writer {
	struct random *random;
	struct random_program program;
	struct trace_event open[MAX_PROGRAM_DEPTH + 1];
	unsigned depth;
	uint64_t stack_top;
	uint64_t now;
};

static struct trace_event emit(struct writer *writer, uint64_t tag)
{
	/* Few distinct steps, so that durations repeat as they do on a real counter. */
	writer->now += random_below(writer->random, 200)
			       ? 26 * (1 + random_below(writer->random, 2))
			       : random_below(writer->random, 1 << 20);
	return writer->program.events[writer->program.count++] =
		       (struct trace_event){ tag, writer->now };
}

static void enter(struct writer *writer, uint32_t site)
{
	uint64_t stack = writer->stack_top - (uint64_t)writer->depth * FRAME_BYTES;

	writer->program.sites[site].calls++;
	writer->open[writer->depth++] = emit(writer, event_tag(stack, site, EVENT_ENTER));
}

static void leave(struct writer *writer)
{
	struct trace_event entry = writer->open[--writer->depth];
	uint32_t site = event_site(entry.tag);

	writer->program.sites[site].returns++;
	writer->program.sites[site].ticks +=
		emit(writer, entry.tag + EVENT_EXIT).ticks - entry.ticks;
}

/* As a signal handler or another coroutine would. */
static void call_on_higher_stack(struct writer *writer, uint32_t site)
{
	writer->stack_top += OTHER_STACK_BYTES;
	enter(writer, site);
	leave(writer);
	writer->stack_top -= OTHER_STACK_BYTES;
}

struct random_program random_program(struct random *random, size_t least_events)
{
	struct writer writer = { .random = random, .stack_top = STACK_TOP, .now = 1000 };

	writer.program.events = calloc(least_events + 2 * (size_t)(LOOP_CALLS + MAX_PROGRAM_DEPTH),
				       sizeof(struct trace_event));
	assert_non_null(writer.program.events);
	while (writer.program.count < least_events) {
		uint64_t choice = random_below(random, 100);
		uint32_t site = 1 + random_below(random, BENCH_SITES);

		if (choice == 0) {
			writer.depth = random_below(random, writer.depth + 1);
		} else if (choice < 4) {
			for (int i = 0; i < LOOP_CALLS; i++) {
				enter(&writer, site);
				leave(&writer);
			}
		} else if (choice < 6) {
			call_on_higher_stack(&writer, site);
		} else if (choice < 49 && writer.depth < MAX_PROGRAM_DEPTH) {
			enter(&writer, site);
		} else if (writer.depth) {
			leave(&writer);
		}
	}
	return writer.program;
}

#define MAX_NOTES_PER_EVENT 6

static struct trace_event *add_look(struct trace_event *to, struct trace_event entry,
				    struct random *random)
{
	uint64_t stack_pointer = event_stack(entry.tag) << EVENT_STACK_DROPPED_BITS;
	uint32_t flags = random_below(random, 2) ? DRAW_STANDS_FOR_PLACE : random_below(random, 4);

	*to++ = event_note(NOTE_LOOK, entry.ticks);
	*to++ = event_note(NOTE_DRAW, event_tag(stack_pointer, flags, 0));
	for (uint64_t left = random_below(random, 4); left; left--)
		*to++ = event_note(NOTE_GLIMPSE,
				   event_tag(stack_pointer, 1 + random_below(random, 2),
					     random_below(random, 2) ? GLIMPSE_IS_NEW : 0));
	return to;
}

void random_program_add_notes(struct random_program *program, struct random *random)
{
	struct trace_event *events =
		calloc(program->count * (MAX_NOTES_PER_EVENT + 1), sizeof(*events));
	struct trace_event *to = events;

	assert_non_null(events);
	for (const struct trace_event *from = program->events;
	     from < program->events + program->count; from++) {
		bool is_entry = event_kind(from->tag) == EVENT_ENTER;

		if (is_entry && !random_below(random, 16))
			to = add_look(to, *from, random);
		else if (event_site(from->tag) % BENCH_FUNCTIONS == is_entry)
			*to++ = event_note(NOTE_VALUE, random_below(random, 200) - 50);
		*to++ = *from;
	}
	free(program->events);
	program->events = events;
	program->count = to - events;
}
