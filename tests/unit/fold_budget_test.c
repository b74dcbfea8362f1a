/* What is kept of the calls when a thread's results may not grow. */
#include "shared/fold/absorb.h"
#include "shared/fold/budget.h"
#include "shared/fold/cells.h"
#include "shared/fold/history.h"
#include "shared/fold/paths.h"
#include "support/random.h"
#include "support/trace_builder.h"
#include "support/unit.h"
#include <math.h>

#define FUNCTIONS 12
#define DEEPEST 9
#define TOP_CALLS 1500
#define AMPLE_BYTES 8000
#define TIGHT_BYTES 32000

static enum fold_room find_little_room(struct fold *fold, uint64_t bytes)
{
	(void)fold;
	return bytes < AMPLE_BYTES ? ROOM_AMPLE : bytes < TIGHT_BYTES ? ROOM_TIGHT : ROOM_NONE;
}

static void call_at_random(struct built_thread *thread, struct random *random, unsigned depth)
{
	uint32_t site = 1 + random_below(random, FUNCTIONS);

	if (site % 4 == 0)
		built_event(thread, event_note(NOTE_VALUE, random_below(random, 3)));
	built_enter(thread, site);
	for (uint64_t left = depth < DEEPEST ? random_below(random, 3) : 0; left; left--)
		call_at_random(thread, random, depth + 1);
	thread->ticks += 1000 + random_below(random, 3000);
	built_exit(thread, site);
}

/* Site n calls function n. */
static struct built_thread *add_functions(struct built_trace *trace, bool has_budget)
{
	struct built_process *process = built_process_add(trace, 100, NULL);

	for (char name[] = "a"; *name < 'a' + FUNCTIONS; (*name)++)
		built_callee(process, name);

	struct built_thread *thread = built_thread_add(process, 100);

	thread->host.find_room = has_budget ? find_little_room : NULL;
	return thread;
}

/* The thread is not ended. */
static struct built_thread *add_program(struct built_trace *trace, uint32_t seed, bool has_budget)
{
	struct random random = random_seeded(seed);

	built_trace_set_probe(trace, 20, 50);

	struct built_thread *thread = add_functions(trace, has_budget);

	for (int i = 0; i < TOP_CALLS; i++)
		call_at_random(thread, &random, 0);
	return thread;
}

static void assert_close(double value, double expected, double share)
{
	if (!(fabs(value - expected) <= share * fabs(expected)))
		fail_msg("%f is not %f", value, expected);
}

static void assert_same_figures(const struct profile *profile, const struct profile *expected)
{
	assert_int_equal(row_table_count(&profile->rows), FUNCTIONS);
	ROW_EACH(row, &expected->rows) {
		const struct row *cut = profile_row_named(profile, row->function->name);

		assert_int_equal(cut->figures.calls, row->figures.calls);
		assert_int_equal(cut->figures.timed, row->figures.timed);
		assert_close(cut->statistics.total, row->statistics.total, 1e-9);
		assert_close(cut->statistics.self, row->statistics.self, 1e-9);
		assert_close(cut->figures.values.sum, row->figures.values.sum, 0);
		assert_close(histogram_min(&cut->figures.histogram),
			     histogram_min(&row->figures.histogram), 0);
		assert_close(histogram_max(&cut->figures.histogram),
			     histogram_max(&row->figures.histogram), 0);
		assert_close(histogram_quantile(&cut->figures.histogram, 0.5),
			     histogram_quantile(&row->figures.histogram, 0.5), 0.125);
	}
}

/* Calls by caller and callee. The row of 0 is for outermost calls. */
struct call_graph {
	double calls[FUNCTIONS + 1][FUNCTIONS + 1];
};

static unsigned number_of(const struct tree_node *node)
{
	return node->name && !node->name[1] ? 1 + node->name[0] - 'a' : 0;
}

static struct call_graph graph_of(const struct tree *tree)
{
	struct call_graph graph = { 0 };

	for (size_t i = 1; i < tree->nodes.items.count; i++) {
		const struct tree_node *node = tree_node_at(tree, i);

		/* A recursive step replaces another, and so is not shown under its caller. */
		graph.calls[node->is_recursive ? 0 : number_of(node->parent)][number_of(node)] +=
			node->self[QUANTITY_CALLS];
	}
	return graph;
}

static void cut_paths_keep_the_figures_of_each_function_and_caller(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 6; seed++) {
		struct built_trace *traces[2];
		struct profile *profiles[2];

		for (int has_budget = 0; has_budget < 2; has_budget++) {
			struct built_thread *thread = add_program(
				traces[has_budget] = built_trace_create(), seed, has_budget);

			/* The others are killed, and the reader carries their folds on. */
			if (seed % 2)
				built_thread_end(thread);
			profiles[has_budget] = built_profile(
				traces[has_budget], (struct profile_options){ .wants_tree = true });
		}

		struct call_graph graphs[] = { graph_of(&profiles[0]->tree),
					       graph_of(&profiles[1]->tree) };

		assert_same_figures(profiles[1], profiles[0]);
		assert_memory_equal(&graphs[0], &graphs[1], sizeof(*graphs));
		assert_close(tree_node_at(&profiles[1]->tree, 0)->total[QUANTITY_TIME],
			     tree_node_at(&profiles[0]->tree, 0)->total[QUANTITY_TIME], 1e-9);
		assert_true(built_trace_bytes(traces[1]) < built_trace_bytes(traces[0]));
		for (int has_budget = 0; has_budget < 2; has_budget++) {
			assert_int_equal(profile_warns_of(profiles[has_budget], "were cut"),
					 has_budget);
			assert_int_equal(profile_warns_of(profiles[has_budget], "coarser"),
					 has_budget);
			profile_destroy(profiles[has_budget]);
			built_trace_destroy(traces[has_budget]);
		}
	}
}

static void results_stop_growing(void **state)
{
	struct built_trace *trace = built_trace_create();
	struct built_thread *thread = add_program(trace, 1, true);
	struct random random = random_seeded(2);
	size_t counts[2];

	(void)state;
	for (int half = 0; half < 2; half++) {
		for (int i = 0; i < 20 * TOP_CALLS; i++)
			call_at_random(thread, &random, 0);
		counts[half] = thread->fold.index.count + thread->fold.shortcuts.count;
	}
	assert_true(counts[1] < counts[0] * 1.25);
	built_trace_destroy(trace);
}

static void histories_on_whole_paths_stop_growing(void **state)
{
	struct built_trace *trace = built_trace_create();
	struct built_thread *thread = add_program(trace, 1, true);
	struct random random = random_seeded(2);
	size_t on_cut_paths = 0;

	(void)state;
	trace->header->moment_ticks = 1 << 20;
	thread->host.header = trace->header;
	history_forget(&thread->fold);
	assert_int_equal(budget_room(&thread->fold), ROOM_NONE);
	for (int i = 0; i < 4 * TOP_CALLS; i++)
		call_at_random(thread, &random, 0);
	for (uint64_t i = 0; i <= thread->fold.histories.mask; i++) {
		uint32_t path = cell_key_path(thread->fold.histories.entries[i].key);
		const struct path_node *node = paths_node(&thread->fold, path);

		assert_true(node->is_cut || !path || (path_is_value(node->kind) && !node->parent));
		on_cut_paths += node->is_cut;
	}
	assert_true(on_cut_paths > FUNCTIONS);
	built_trace_destroy(trace);
}

#define LEAF_SITE FUNCTIONS
#define LEAF_RARITY 3
#define LEAVES_PER_CALL 8

/* Each call also makes a few of a short leaf, of which only some are timed if `skipped` is given.
 */
static void call_with_leaves(struct built_thread *thread, struct random *random, unsigned depth,
			     uint64_t *skipped)
{
	uint32_t site = 1 + random_below(random, FUNCTIONS - 1);

	built_enter(thread, site);
	for (int i = 0; i < LEAVES_PER_CALL; i++) {
		bool is_drawn = !random_below(random, 1 << LEAF_RARITY);

		if (skipped && !is_drawn) {
			++*skipped;
			thread->ticks += 500;
			continue;
		}
		if (skipped) {
			built_event(thread, event_note(NOTE_LOOK, thread->ticks));
			built_event(thread,
				    event_note(NOTE_DRAW,
					       event_tag(thread->stack_pointer - BUILT_FRAME_BYTES,
							 LEAF_RARITY, 0)));
		}
		built_call(thread, LEAF_SITE, 500);
	}
	for (uint64_t left = depth < DEEPEST ? random_below(random, 3) : 0; left; left--)
		call_with_leaves(thread, random, depth + 1, skipped);
	thread->ticks += 4000;
	built_exit(thread, site);
}

static void estimates_with_cut_paths_are_near_the_truth(void **state)
{
	struct built_trace *traces[2];
	struct profile *profiles[2];

	(void)state;
	for (int skips = 0; skips < 2; skips++) {
		struct built_thread *thread =
			add_functions(traces[skips] = built_trace_create(), skips);
		struct random random = random_seeded(3);
		uint64_t skipped = 0;

		for (int i = 0; i < TOP_CALLS; i++)
			call_with_leaves(thread, &random, 0, skips ? &skipped : NULL);
		if (skips)
			cells_add_many(&thread->fold, cell_key(0, LEAF_SITE, CELL_SKIPPED, 0),
				       skipped);
		built_thread_end(thread);
		profiles[skips] = built_profile(traces[skips], (struct profile_options){ 0 });
	}
	assert_true(profile_warns_of(profiles[1], "were cut"));
	ROW_EACH(row, &profiles[0]->rows) {
		const struct row *estimate = profile_row_named(profiles[1], row->function->name);

		assert_int_equal(estimate->figures.calls, row->figures.calls);
		assert_close(estimate->statistics.total, row->statistics.total, 0.05);
		assert_close(estimate->statistics.self, row->statistics.self, 0.15);
	}
	for (int i = 0; i < 2; i++) {
		profile_destroy(profiles[i]);
		built_trace_destroy(traces[i]);
	}
}

static uint32_t same_number(void *context, enum trace_record_kind kind, uint32_t number)
{
	(void)context;
	(void)kind;
	return number;
}

typedef ARRAY(uint64_t) offsets;

static offsets records_of(const struct built_thread *thread)
{
	const struct store *store = thread->host.store;
	offsets records = { 0 };

	for (uint64_t next = thread->record->results; next;) {
		const struct trace_block *block = store_at(store, next);

		for (uint64_t at = next + sizeof(*block);
		     at < next + sizeof(*block) + block->used_bytes;
		     at += ((const struct trace_record *)store_at(store, at))->words * WORD_BYTES)
			ARRAY_ADD(&records, at);
		next = block->next;
	}
	return records;
}

/* Begins afresh as a round of merges does, and is killed after so many records. */
static void absorb_some(struct built_thread *sum, const struct built_thread *from, size_t count)
{
	AUTO_ARRAY offsets own = records_of(sum);
	AUTO_ARRAY offsets moved = records_of(from);
	struct absorption absorption = { .renumber = same_number };
	struct fold *fold = &sum->fold;

	journal_undo(sum->host.store, fold->log);
	fold_begin_thread(fold, fold->state.thread);
	ARRAY_EACH(offset, &own)
		assert_true(absorb_recall(fold, *offset));
	absorption_begin(&absorption, fold, from->record);
	ARRAY_EACH(offset, &moved)
		assert_true(absorb_survey(&absorption, fold_at(fold, *offset)));
	for (size_t i = 0; i < count && i < moved.count; i++)
		assert_true(absorb_record(&absorption, moved.items[i]));
	scratch_array_deinit(&absorption.paths, &sum->host.scratch);
}

static void an_absorbed_thread_keeps_its_figures(void **state)
{
	(void)state;
	for (int budgets = 0; budgets < 4; budgets++) {
		struct built_trace *trace = built_trace_create();
		struct built_thread *source = add_program(trace, 7, budgets & 1);
		struct built_thread *sum = built_thread_add(source->process, 101);
		struct random random = random_seeded(budgets);

		sum->host.find_room = budgets & 2 ? find_little_room : NULL;
		built_thread_end(source);

		struct profile *expected = built_profile(trace, (struct profile_options){ 0 });

		for (int kills = 0; kills < 5; kills++)
			absorb_some(sum, source, random_below(&random, 3000));
		absorb_some(sum, source, SIZE_MAX);
		journal_commit(&sum->fold);
		source->record->results = 0;

		struct profile *summed = built_profile(trace, (struct profile_options){ 0 });

		assert_same_figures(summed, expected);
		assert_int_equal(profile_warns_of(summed, "were cut"), budgets != 0);
		profile_destroy(summed);
		profile_destroy(expected);
		built_trace_destroy(trace);
	}
}

static void threads_share_one_budget_and_keep_an_allowance(void **state)
{
	uint64_t drawn_bytes = 0;
	struct trace_thread greedy = { 0 };
	struct trace_thread late = { 0 };
	uint64_t bytes = 0;

	(void)state;
	while (budget_draw(&drawn_bytes, &greedy, bytes) == ROOM_AMPLE)
		bytes += 1 << 17;
	assert_in_range(bytes, 16 << 20, 28 << 20);
	while (budget_draw(&drawn_bytes, &greedy, bytes) == ROOM_TIGHT)
		bytes += 1 << 17;
	assert_in_range(bytes, 28 << 20, 48 << 20);
	assert_int_equal(drawn_bytes, greedy.drawn_bytes);
	assert_int_equal(budget_draw(&drawn_bytes, &late, 32 << 10), ROOM_AMPLE);
	assert_int_equal(budget_draw(&drawn_bytes, &late, 128 << 10), ROOM_TIGHT);
	assert_int_equal(budget_draw(&drawn_bytes, &late, 1 << 20), ROOM_NONE);
	budget_draw(&drawn_bytes, &greedy, 0);
	assert_int_equal(budget_draw(&drawn_bytes, &late, 1 << 20), ROOM_AMPLE);
	assert_int_equal(drawn_bytes, late.drawn_bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cut_paths_keep_the_figures_of_each_function_and_caller),
		cmocka_unit_test(results_stop_growing),
		cmocka_unit_test(histories_on_whole_paths_stop_growing),
		cmocka_unit_test(estimates_with_cut_paths_are_near_the_truth),
		cmocka_unit_test(an_absorbed_thread_keeps_its_figures),
		cmocka_unit_test(threads_share_one_budget_and_keep_an_allowance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
