/* Stops the fold after every instruction, and checks what a kill there would have left. */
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

static void after_instruction(int signal, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
	const struct trace_log *log = bench->fold.log;
	const struct trace_fold_state *state = &log->states[log->commits % 2];
	bool frames_are_sound = true;

	(void)signal;
	(void)info;
	*flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
	steps++;
	faults += surplus_calls(state, &frames_are_sound) != 0 || !frames_are_sound;
}

static void a_kill_at_any_instruction_keeps_each_call_once(void **state)
{
	struct random random = random_seeded(4);
	struct sigaction action = { .sa_sigaction = after_instruction, .sa_flags = SA_SIGINFO };

	(void)state;
	program = random_program(&random, WARM_EVENTS + SEGMENT_EVENTS);
	random_program_add_notes(&program, &random);
	bench = fold_bench_create(STORE_BYTES, false);
	fold_bench_feed(bench, program.events, WARM_EVENTS, SEGMENT_EVENTS);
	assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
	is_stepping = true;
	assert_int_equal(raise(SIGTRAP), 0);
	fold_events(&bench->fold, WARM_EVENTS / SEGMENT_EVENTS + 1, program.events + WARM_EVENTS, 0,
		    SEGMENT_EVENTS);
	fold_end_thread(&bench->fold);
	is_stepping = false;
	assert_true(steps > SEGMENT_EVENTS);
	assert_int_equal(faults, 0);
	fold_bench_destroy(bench);
	free(program.events);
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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
