#include "load/kept_calls.h"
#include "load/load.h"
#include "profile/timeline.h"
#include "support/built_fixture.h"
#include "support/random.h"

#define CALLS 3000
#define MOMENT_TICKS 1000

static struct built_thread *add_calls(void)
{
	uint32_t outer = built_callee(process, "outer");
	uint32_t inner = built_callee(process, "inner");

	trace->header->moment_ticks = MOMENT_TICKS;

	struct built_thread *thread = built_thread_add(process, 1);

	trace->header->flags = RUN_KEEP_ALL;
	built_enter(thread, outer);
	for (uint64_t i = 1; i < CALLS; i++)
		built_call(thread, inner, i % 50);
	return thread;
}

/* Returns false if the file was refused. */
static bool load_saved(void)
{
	static const char *path;
	struct profile_options options = { .wants_tree = true, .wants_slowest = true };

	path = trace->path;
	profile_destroy(TAKE(profile));

	AUTO_ERROR struct error *error = profile_load(&path, 1, &options, &profile);

	if (!error)
		assert_null(profile_visit_calls(profile, &(struct call_visitor){ 0 },
						&(struct call_span){ 0 }));
	return !error;
}

TEST(a_killed_run_is_whole_and_names_its_open_calls)
{
	add_calls();
	process->record->ending = ENDING_NONE;
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(profile->calls, CALLS);
	assert_true(isnan(statistics_of("outer")->total));
	assert_int_equal(profile->warnings.count, 1);
	assert_true(profile_warns_of(profile, "cut short"));
	assert_true(profile_warns_of(profile, "not timed: outer"));
}

TEST(a_kill_inside_the_exit_probe_leaves_the_call_in_flight)
{
	struct built_thread *thread = add_calls();

	thread->segment->events[thread->slot - 1].ticks = EVENT_UNSTAMPED;
	process->record->ending = ENDING_NONE;
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(profile->calls, CALLS);
	assert_int_equal(profile->warnings.count, 1);
	assert_true(profile_warns_of(profile, "not timed: outer, inner"));
}

TEST(a_fold_that_was_interrupted_is_undone)
{
	struct built_thread *thread = add_calls();
	struct trace_log *log = thread->fold.log;
	uint64_t commits = log->commits;
	struct trace_fold_state before = log->states[commits % 2];

	/* A short fold makes one commit, and taking that back leaves its journal in force. */
	fold_events(&thread->fold, thread->segment->sequence, thread->segment->events, 0, 20);
	assert_int_equal(log->commits, commits + 1);
	log->commits = commits;
	assert_true(log->states[commits % 2].undo_count > before.undo_count);
	LOAD(.unit = UNIT_TICKS);
	assert_int_equal(profile->calls, CALLS);
}

TEST(every_cut_is_refused_or_reported)
{
	add_calls();
	built_trace_save(trace);
	for (ssize_t kept = (ssize_t)built_trace_bytes(trace) - 1; kept >= 0; kept -= 61) {
		assert_int_equal(ftruncate(trace->descriptor, kept), 0);
		assert_int_equal(load_saved(), (size_t)kept >= sizeof(struct trace_header));
		if (profile) {
			assert_true(profile_warns_of(profile, "truncated"));
			assert_true(profile->calls <= CALLS);
		}
	}
}

TEST(a_cut_keeps_the_threads_before_it)
{
	uint32_t site = built_callee(process, "inherited");
	struct built_process *parent = built_process_add(trace, FIXTURE_PID + 1, process);
	struct built_process *child = built_process_add(trace, FIXTURE_PID + 2, parent);

	built_call(built_thread_add(process, 1), site, 10);
	built_call(built_thread_add(child, 2), site, 10);

	off_t kept = (off_t)built_trace_bytes(trace);

	built_call(built_thread_add(built_process_add(trace, FIXTURE_PID + 3, process), 3), site,
		   10);
	built_trace_save(trace);
	assert_int_equal(ftruncate(trace->descriptor, kept), 0);
	assert_true(load_saved());
	assert_int_equal(figures_of("inherited")->timed, 2);
	assert_true(profile_warns_of(profile, "truncated"));
}

TEST(cycles_end_and_count_nothing_twice)
{
	struct built_thread *thread = add_calls();
	struct trace_log *log = thread->fold.log;

	((struct trace_block *)store_at(&trace->store, thread->record->last_results_block))->next =
		thread->record->results;
	thread->record->previous = trace->header->last_thread;
	((struct trace_block *)store_at(&trace->store, log->last_spool_block))->next = log->spool;
	log->previous = trace->header->last_log;
	log->segments[1] = log->segments[0];
	process->record->previous = process->record->forked_from = trace->header->last_process;
	built_trace_save(trace);
	assert_true(load_saved());
	assert_int_equal(profile->calls, CALLS);
	assert_true(profile_warns_of(profile, "damaged"));
}

/* Returns false if the file was refused. */
static bool load_timeline(void)
{
	const char *path = trace->path;
	struct profile_options options = { .window.from = { TIME_SINCE_START, 5LL * MOMENT_TICKS },
					   .wants_timeline = true };

	profile_destroy(TAKE(profile));

	AUTO_ERROR struct error *error = profile_load(&path, 1, &options, &profile);

	if (error)
		return false;
	ROW_EACH(row, &profile->rows) {
		CLEANUP(timeline_deinit) interval_array intervals = { 0 };

		timeline_divide(profile, row, &intervals);
		assert_true(intervals.count > 0);
	}
	return true;
}

TEST(a_damaged_history_is_reported)
{
	struct built_thread *thread = add_calls();
	const struct word_entry *entry = thread->fold.histories.entries;

	while (!entry->key)
		entry++;
	((struct trace_history *)store_at(&trace->store, entry->value))->packed[1]++;
	built_trace_save(trace);
	assert_true(load_timeline());
	assert_true(profile_warns_of(profile, "history is damaged"));
}

TEST(random_damage_is_survived)
{
	struct random random = random_seeded(2);
	int loaded = 0;

	add_calls();
	for (int round = 0; round < 1000; round++) {
		const uint64_t *words = store_at(&trace->store, 0);
		size_t count = built_trace_bytes(trace) / sizeof(*words);

		built_trace_save(trace);
		for (int hits = 0; hits < 20;) {
			size_t at = random_below(&random, count);
			uint64_t word = words[at] ^ random_magnitude(&random);

			if (words[at])
				hits += pwrite(trace->descriptor, &word, sizeof(word),
					       (off_t)(at * sizeof(word))) > 0;
		}
		loaded += round % 2 ? load_saved() : load_timeline();
	}
	assert_true(loaded > 900);
}

TEST(a_newer_format_is_named)
{
	const char *path;

	trace->header->features = 4;
	path = built_trace_save(trace);

	AUTO_ERROR struct error *error =
		profile_load(&path, 1, &(struct profile_options){ 0 }, &profile);

	assert_non_null(error);
	assert_non_null(strstr(error->message, "newer tscprof"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(a_killed_run_is_whole_and_names_its_open_calls),
		BUILT_TEST(a_kill_inside_the_exit_probe_leaves_the_call_in_flight),
		BUILT_TEST(a_fold_that_was_interrupted_is_undone),
		BUILT_TEST(every_cut_is_refused_or_reported),
		BUILT_TEST(a_cut_keeps_the_threads_before_it),
		BUILT_TEST(cycles_end_and_count_nothing_twice),
		BUILT_TEST(a_damaged_history_is_reported),
		BUILT_TEST(random_damage_is_survived),
		BUILT_TEST(a_newer_format_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
