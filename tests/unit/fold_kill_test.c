/* Stops the fold after every instruction, and checks what a kill there would have left. */
#include "shared/format/history_entry.h"
#include "support/fold_bench.h"
#include "support/unit.h"
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#ifdef __x86_64__
#define TRAP_FLAG 0x100
#define STORE_BYTES (4 << 20)
#define WARM_EVENTS 600
#define SEGMENT_EVENTS 300
#define MOMENT_TICKS 500

static struct fold_bench *bench;
static struct random_program program;
static volatile sig_atomic_t is_stepping;
static unsigned long steps, faults;

/* The word at this address, as it is once the journal has been undone. */
static uint64_t restored(const struct trace_fold_state *state, const uint64_t *word)
{
	for (uint32_t i = 0; i < state->undo_count; i++) {
		const struct trace_undo *undo = &bench->fold.log->undo[i];
		const uint64_t *saved = store_at(&bench->store, undo->offset);

		if (saved == word || saved + 1 == word)
			return undo->words[word - saved];
	}
	return *word;
}

/* Calls in cells, on the stack and parked, less the entries folded so far: 0 if all is well. */
static uint64_t surplus_calls(const struct trace_fold_state *state, bool *frames_are_sound)
{
	const struct trace_frame *frames = store_at(&bench->store, state->frames);
	const struct trace_frame *parked = store_at(&bench->store, state->parked);
	const struct trace_event *next =
		&program.events[state->sequence
					? (state->sequence - 1) * SEGMENT_EVENTS + state->slot
					: 0];
	const struct trace_event *stamped = next - 1;
	uint64_t calls = 0;

	while (event_kind(stamped->tag) == EVENT_NOTE)
		stamped--;
	for (uint32_t i = 0; i < state->depth; i++) {
		if (frames[i].flags & FRAME_GLIMPSED)
			continue;
		calls++;
		*frames_are_sound &= restored(state, &frames[i].start_ticks) <= stamped->ticks;
	}
	for (uint32_t i = 0; i < state->parked_capacity; i++)
		calls += restored(state, &parked[i].pairing) != 0;
	for (const struct trace_cell *cell = NULL;
	     (cell = fold_bench_next(bench, RECORD_CELL, cell));)
		if (cell_key_kind(cell->key) <= CELL_LAST_CALL_KIND)
			calls += restored(state, &cell->count);
	while (next-- > program.events)
		calls -= event_kind(next->tag) == EVENT_ENTER;
	return calls;
}

/* The calls in histories, less those that cells have marked as being there: 0 if all is well. */
static uint64_t surplus_history(const struct trace_fold_state *state)
{
	uint64_t calls = 0;

	for (const struct trace_history *history = NULL;
	     (history = fold_bench_next(bench, RECORD_HISTORY, history));) {
		union {
			uint64_t word;
			struct trace_record record;
		} head = { restored(state, (const uint64_t *)history) };
		struct history_walk walk = { history->packed, history->packed + head.record.id,
					     cell_key_kind(restored(state, &history->key)) };

		for (struct history_entry entry; history_walk_next(&walk, &entry);)
			calls += entry.count;
	}
	for (const struct trace_cell *cell = NULL;
	     (cell = fold_bench_next(bench, RECORD_CELL, cell));)
		calls -= restored(state, &cell_marks(cell)->count);
	return calls;
}

static bool keeps_each_call_once(const struct trace_fold_state *state)
{
	bool frames_are_sound = true;

	return !surplus_calls(state, &frames_are_sound) && frames_are_sound &&
	       !surplus_history(state);
}

static bool (*is_sound)(const struct trace_fold_state *state);

static void after_instruction(int signal, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
	const struct trace_log *log = bench->fold.log;
	const struct trace_fold_state *state = &log->states[log->commits % 2];

	(void)signal;
	(void)info;
	*flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
	steps++;
	faults += !is_sound(state);
}

static void begin_stepping(bool (*check)(const struct trace_fold_state *state))
{
	struct sigaction action = { .sa_sigaction = after_instruction, .sa_flags = SA_SIGINFO };

	is_sound = check;
	steps = faults = 0;
	assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
	is_stepping = true;
	assert_int_equal(raise(SIGTRAP), 0);
}

static void step_through_fold(enum fold_room (*find_room)(struct fold *fold, uint64_t bytes))
{
	struct random random = random_seeded(4);

	program = random_program(&random, WARM_EVENTS + SEGMENT_EVENTS);
	random_program_add_notes(&program, &random);
	bench = fold_bench_create(STORE_BYTES, false);
	fold_bench_keep_history(bench, MOMENT_TICKS);
	bench->host.find_room = find_room;
	fold_bench_feed(bench, program.events, WARM_EVENTS, SEGMENT_EVENTS);
	begin_stepping(keeps_each_call_once);
	fold_events(&bench->fold, WARM_EVENTS / SEGMENT_EVENTS + 1, program.events + WARM_EVENTS, 0,
		    SEGMENT_EVENTS);
	fold_end_thread(&bench->fold);
	is_stepping = false;
	assert_true(steps > SEGMENT_EVENTS);
	assert_non_null(fold_bench_next(bench, RECORD_HISTORY, NULL));
	assert_int_equal(faults, 0);
	fold_bench_destroy(bench);
	free(program.events);
}

#define LONG_CALLS 120
#define LONG_CALL_TICKS 1000

/* Each long call that has returned is in one note, and an inside is whole or else empty. */
static bool notes_each_call_once(const struct trace_fold_state *state)
{
	uint64_t noted = 0;

	for (const struct trace_record *record = NULL;
	     (record = fold_bench_next(bench, RECORD_LONG_CALL, record));) {
		union {
			struct trace_inner inner;
			uint64_t words[sizeof(struct trace_inner) / WORD_BYTES];
		} note;

		for (size_t i = 0; i < sizeof(note) / WORD_BYTES; i++)
			note.words[i] = restored(state, (const uint64_t *)(record + 1) + i);
		if (note.inner.start_ticks)
			noted += note.inner.flags & INNER_SUM ? note.inner.calls : 1;
	}

	const struct trace_inside *inside = fold_bench_next(bench, RECORD_INSIDE, NULL);
	uint64_t kept = inside && inside->start_ticks ? 0 : LONG_CALLS;

	for (uint32_t i = 1; inside && inside->start_ticks && i < inside->inner_count; i++) {
		const struct trace_inner *inner = (const struct trace_inner *)inside->data + i;

		kept += inner->flags & INNER_SUM ? inner->calls : inner->start_ticks != 0;
	}
	return kept == LONG_CALLS && (!state->depth || noted == (state->slot - 1) / 2);
}

static void a_kill_at_any_instruction_keeps_each_long_call_once(void **state)
{
	struct trace_event events[2 * LONG_CALLS + 2];
	const uint32_t count = sizeof(events) / sizeof(*events);

	(void)state;
	for (uint32_t i = 0; i < count; i++)
		events[i] =
			(struct trace_event){ event_tag(64, 2, i % 2 ? EVENT_ENTER : EVENT_EXIT),
					      (i + 1) * (uint64_t)LONG_CALL_TICKS };
	events[0].tag = event_tag(128, 1, EVENT_ENTER);
	events[count - 1].tag = event_tag(128, 1, EVENT_EXIT);
	bench = fold_bench_create(STORE_BYTES, false);
	bench->fold.long_ticks = LONG_CALL_TICKS;
	begin_stepping(notes_each_call_once);
	fold_events(&bench->fold, 1, events, 0, count);
	is_stepping = false;
	assert_non_null(fold_bench_next(bench, RECORD_INSIDE, NULL));
	assert_int_equal(faults, 0);
	fold_bench_destroy(bench);
}

static enum fold_room find_little_room(struct fold *fold, uint64_t bytes)
{
	(void)fold;
	return bytes < 4096 ? ROOM_TIGHT : ROOM_NONE;
}

static void a_kill_at_any_instruction_keeps_each_call_once(void **state)
{
	(void)state;
	step_through_fold(NULL);
	step_through_fold(find_little_room);
}
#else
static void a_kill_at_any_instruction_keeps_each_call_once(void **state)
{
	(void)state;
	print_message("only x86-64 lets a program step through itself\n");
	skip();
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kill_at_any_instruction_keeps_each_call_once),
#ifdef __x86_64__
		cmocka_unit_test(a_kill_at_any_instruction_keeps_each_long_call_once),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
