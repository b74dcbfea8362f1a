#include "base/map.h"
#include "base/now.h"
#include "export/stacks.h"
#include "load/load.h"
#include "support/built_fixture.h"
#include "support/random.h"
#include "views/report/row_columns.h"
#include <jansson.h>

#define RANKS 3
#define FUNCTIONS 4
#define MAX_DEPTH 12

static const char *const names[FUNCTIONS] = { "a", "b", "c", "d" };
static struct built_trace *ranks[RANKS];
static const char *paths[RANKS];
static struct random dice;

/* Every rank has the same pid and tid, as on separate hosts. */
static struct built_thread *add_rank(int32_t rank)
{
	struct built_trace *built = ranks[rank] = built_trace_create();

	built->header->rank = rank;
	built->header->rank_count = RANKS;
	built->header->start_realtime_ns = 100 * NS_PER_SECOND;
	snprintf(built->header->host, sizeof(built->header->host), "node%d", rank);
	return built_thread_add(built_process_add(built, 7, NULL), 7);
}

static struct export_job job_of_ranks(struct profile_options options)
{
	for (size_t i = 0; i < RANKS; i++)
		paths[i] = built_trace_save(ranks[i]);
	return (struct export_job){ .traces = paths, .trace_count = RANKS, .options = options };
}

static int forget(void **state)
{
	(void)state;
	profile_destroy(TAKE(profile));
	for (size_t i = 0; i < RANKS; i++)
		if (ranks[i])
			built_trace_destroy(TAKE(ranks[i]));
	return 0;
}

static json_t *timeline_of(struct export_job job)
{
	AUTO_FCLOSE FILE *file = job.stream = tmpfile();

	assert_null(exporter_chrome.write(&job));
	profile = job.profile;
	free(job.remark);
	rewind(file);
	return json_loadf(file, 0, NULL);
}

static double number_in(const json_t *event, const char *key)
{
	return json_number_value(json_object_get(event, key));
}

TEST(hosts_with_other_rates_and_the_same_pid_share_one_time_axis)
{
	for (int32_t rank = 0; rank < RANKS; rank++) {
		struct built_thread *thread = add_rank(rank);
		uint64_t ticks_per_ns = rank == 1 ? 1 : BUILT_TICKS_PER_NS;
		uint64_t lateness_ns = 1000 * rank;

		if (rank == 1)
			ranks[rank]->header->clock = TRACE_CLOCK_MONOTONIC;
		ranks[rank]->header->start_realtime_ns += lateness_ns;
		thread->ticks = BUILT_START_TICKS + (5007 - lateness_ns) * ticks_per_ns;
		built_call(thread, built_callee(thread->process, "f"), 250 * ticks_per_ns);
	}

	json_auto_t *timeline = timeline_of(job_of_ranks((struct profile_options){ 0 }));
	AUTO_MAP struct map pids = { 0 };
	size_t index;
	json_t *event;

	json_array_foreach(json_object_get(timeline, "traceEvents"), index, event)
	{
		if (!json_object_get(event, "dur"))
			continue;
		assert_exactly(number_in(event, "ts"), 5.007);
		assert_exactly(number_in(event, "dur"), 0.25);
		map_set(&pids, (uint64_t)number_in(event, "pid"), true);
	}
	assert_int_equal(pids.table.count, RANKS);
}

/* Returns the ticks during which the first function was open. */
static uint64_t call_at_random(struct built_thread *thread, size_t depth, bool is_inside_first)
{
	uint32_t site = 1 + random_below(&dice, FUNCTIONS);
	uint64_t start_ticks = thread->ticks;
	uint64_t inner_ticks = 0;

	built_enter(thread, site);
	while (depth < MAX_DEPTH && random_below(&dice, 2))
		inner_ticks += call_at_random(thread, depth + 1, is_inside_first || site == 1);
	thread->ticks += 1 + random_below(&dice, 1000);
	built_exit(thread, site);
	return site == 1 && !is_inside_first ? thread->ticks - start_ticks : inner_ticks;
}

TEST(stacks_neither_lose_nor_repeat_time_whatever_the_recursion)
{
	CLEANUP(selection_deinit) struct selection only_first = { 0 };
	uint64_t all_ticks = 0;
	uint64_t first_ticks = 0;

	dice = random_seeded(1);
	for (int32_t rank = 0; rank < RANKS; rank++) {
		struct built_thread *thread = add_rank(rank);
		uint64_t start_ticks = thread->ticks;

		for (size_t i = 0; i < FUNCTIONS; i++)
			built_callee(thread->process, names[i]);
		for (size_t i = 0; i < 200; i++)
			first_ticks += call_at_random(thread, 0, false);
		all_ticks += thread->ticks - start_ticks;
		built_thread_end(thread);
	}

	struct export_job job = job_of_ranks((struct profile_options){ .unit = UNIT_TICKS });

	assert_null(stacks_load(&job, false, &profile));
	assert_exactly(tree_node_at(&profile->tree, 0)->total[QUANTITY_TIME], all_ticks);
	assert_exactly(tree_node_at(&profile->tree, 0)->total[QUANTITY_CALLS], profile->calls);
	profile_destroy(TAKE(profile));

	selection_add(&only_first, names[0]);
	job.options.selection = &only_first;
	job.options.by = (struct split_keys){ { &split_by_rank }, 1 };
	assert_null(stacks_load(&job, false, &profile));
	assert_int_equal(tree_node_at(&profile->tree, 0)->children.count, RANKS);
	assert_exactly(tree_node_at(&profile->tree, 0)->total[QUANTITY_TIME], first_ticks);
}

static struct datum straggler_of(const char *name)
{
	AUTO_ARRAY row_column_array columns = { 0 };

	row_columns_list(profile, &columns);
	return row_column_read(row_columns_find(&columns, "straggler"), profile,
			       profile_row_named(profile, name), NULL);
}

TEST(only_a_collective_of_all_ranks_has_a_straggler)
{
	static const struct {
		const char *name;
		uint64_t ticks[RANKS];
		bool has_straggler;
	} cases[] = {
		{ "MPI_Alltoallv", { 900, 100, 800 }, true },
		{ "mpi_barrier_", { 900, 100, 800 }, true },
		{ "MPI_Allgather", { 900, 890, 895 }, false },
		{ "MPI_Allreduce", { 900, 0, 800 }, false },
		{ "MPI_Allreduce_init", { 900, 100, 800 }, false },
		{ "MPI_Iallreduce", { 900, 100, 800 }, false },
		{ "MPI_Bcast", { 900, 100, 800 }, false },
	};

	for (int32_t rank = 0; rank < RANKS; rank++) {
		struct built_thread *thread = add_rank(rank);

		for (size_t i = 0; i < COUNT_OF(cases); i++)
			if (cases[i].ticks[rank])
				built_call(thread, built_callee(thread->process, cases[i].name),
					   cases[i].ticks[rank]);
	}

	struct export_job job = job_of_ranks((struct profile_options){ 0 });

	assert_null(profile_load(job.traces, job.trace_count, &job.options, &profile));
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct datum straggler = straggler_of(cases[i].name);

		assert_int_equal(straggler.kind != DATUM_NONE, cases[i].has_straggler);
		assert_int_equal(straggler.integer, cases[i].has_straggler ? 1 : 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(
			hosts_with_other_rates_and_the_same_pid_share_one_time_axis, forget),
		cmocka_unit_test_teardown(
			stacks_neither_lose_nor_repeat_time_whatever_the_recursion, forget),
		cmocka_unit_test_teardown(only_a_collective_of_all_ranks_has_a_straggler, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
