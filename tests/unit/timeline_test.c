/* Windows and timelines of traces whose calls are known exactly. */
#include "base/wall_time.h"
#include "shared/fold/paths.h"
#include "shared/format/countdown.h"
#include "shared/format/pause.h"
#include "support/built_fixture.h"
#include "support/random.h"
#include "views/timeline/stretches.h"

#define MOMENT_NS 1000000
#define MOMENT_TICKS ((uint64_t)MOMENT_NS * BUILT_TICKS_PER_NS)
#define FUNCTIONS 6
#define DEEPEST 6
#define BUDGET_BYTES 600000
#define SECOND_NS 1000000000LL

#define AUTO_INTERVALS CLEANUP(timeline_deinit)

static struct built_thread *begin(uint32_t tid)
{
	trace->header->moment_ticks = MOMENT_TICKS;
	return built_thread_add(process, tid);
}

static void wait_until(struct built_thread *thread, uint64_t moment)
{
	thread->ticks = BUILT_START_TICKS + moment * MOMENT_TICKS;
}

static struct window between(double from_moment, double to_moment)
{
	return (struct window){ .from = { TIME_SINCE_START, llround(from_moment * MOMENT_NS) },
				.to = { TIME_SINCE_START, llround(to_moment * MOMENT_NS) } };
}

static struct window window_of(const struct interval *interval)
{
	return between(interval->span.from_ns / MOMENT_NS, interval->span.to_ns / MOMENT_NS);
}

static const struct row *find_row(const char *name)
{
	static const struct row none;

	ROW_EACH(row, &profile->rows)
		if (!strcmp(row->function->name, name))
			return row;
	return &none;
}

static void call_at_random(struct built_thread *thread, struct random *random, unsigned depth)
{
	uint32_t site = 1 + random_below(random, FUNCTIONS);

	built_enter(thread, site);
	for (uint64_t left = depth < DEEPEST ? random_below(random, 3) : 0; left; left--)
		call_at_random(thread, random, depth + 1);
	thread->ticks += 1000 + random_below(random, random_below(random, 50) ? 9000 : 3000000);
	built_exit(thread, site);
}

static enum fold_room find_little_room(struct fold *fold, uint64_t bytes)
{
	(void)fold;
	return bytes < BUDGET_BYTES ? ROOM_AMPLE : ROOM_NONE;
}

static void add_random_threads(bool has_budget)
{
	struct random random = random_seeded(1);

	for (char name[] = "a"; *name < 'a' + FUNCTIONS; (*name)++)
		built_callee(process, name);
	for (uint32_t tid = 1; tid <= 2; tid++) {
		struct built_thread *thread = begin(tid);

		thread->host.find_room = has_budget ? find_little_room : NULL;
		for (int i = 0; i < 2000; i++)
			call_at_random(thread, &random, 0);
		if (tid == 1)
			built_thread_end(thread);
	}
}

/* Each interval is read twice: as part of the timeline, and as a window of its own. */
static void assert_intervals_add_up(const char *name, bool are_times_exact)
{
	AUTO_INTERVALS interval_array intervals = { 0 };

	LOAD(.unit = UNIT_TICKS, .wants_timeline = true);
	assert_false(profile_warns_of(profile, "wrong time"));
	timeline_divide(profile, find_row(name), &intervals);

	uint64_t calls = find_row(name)->figures.calls;
	struct statistics whole = find_row(name)->statistics;
	double longest = 0;

	assert_true(intervals.count > 10);
	ARRAY_EACH(interval, &intervals) {
		LOAD(.unit = UNIT_TICKS, .window = window_of(interval));
		assert_int_equal(find_row(name)->figures.calls, interval->calls);
		if (interval > intervals.items)
			assert_exactly(interval->span.from_ns, interval[-1].span.to_ns);
		calls -= interval->calls;
		whole.total -= interval->total;
		whole.self -= fmax(find_row(name)->statistics.self, 0);
		longest = fmax(longest, interval_quantile(interval, 1));
	}
	assert_int_equal(calls, 0);
	assert_near(whole.total, 0, 1e-3);
	assert_exactly(longest, whole.max);
	if (are_times_exact)
		assert_near(whole.self, 0, 1e-3);
}

TEST(intervals_add_up_to_the_whole_run)
{
	add_random_threads(false);
	assert_intervals_add_up("a", true);
}

TEST(so_they_do_past_the_budget)
{
	add_random_threads(true);
	assert_intervals_add_up("b", true);
	LOAD(.window = between(100, 200));
	assert_true(profile_warns_of(profile, "were cut"));
}

TEST(histories_on_whole_paths_stop_growing_past_the_budget)
{
	struct random random = random_seeded(3);

	add_random_threads(true);

	struct built_thread *thread = trace->threads.items[1];

	for (int i = 0; i < 20000; i++)
		call_at_random(thread, &random, DEEPEST - 2);

	size_t whole_bytes = 0;

	for (uint64_t i = 0; i <= thread->fold.histories.mask; i++) {
		struct word_entry entry = thread->fold.histories.entries[i];
		uint32_t path = cell_key_path(entry.key);

		if (path && !paths_is_cut(&thread->fold, path))
			whole_bytes += record_bytes(store_at(&trace->store, entry.value));
	}
	assert_in_range(whole_bytes, 1, BUDGET_BYTES);
}

/* Calls take from `ticks` to twice that, evenly. */
static void call_until(struct built_thread *thread, uint32_t site, uint64_t moment, uint64_t ticks)
{
	struct random random = random_seeded(moment);

	while (thread->ticks + 2 * ticks < BUILT_START_TICKS + moment * MOMENT_TICKS)
		built_call(thread, site, ticks + random_below(&random, ticks));
	wait_until(thread, moment);
}

TEST(a_window_has_its_own_durations_and_shares)
{
	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = begin(1);

	call_until(thread, site, 64, 10000);
	call_until(thread, site, 128, 30000);
	call_until(thread, site, 192, 10000);
	LOAD(.unit = UNIT_TICKS, .window = between(63.5, 129), .wants_slowest = true);
	assert_exactly(profile_window(profile).from_ns, 64 * MOMENT_NS);
	assert_exactly(profile_window(profile).to_ns, 128 * MOMENT_NS);
	assert_near(statistics_of("f")->p50, 45000, 900);
	assert_near(statistics_of("f")->p90, 57000, 900);
	assert_near(statistics_of("f")->stddev, 30000 / sqrt(12), 300);
	assert_in_range(statistics_of("f")->min, 30000, 30300);
	assert_near(statistics_of("f")->total / profile->active_time, 1, 0.01);
	assert_int_equal(profile_row_named(profile, "f")->slowest.count, TRACE_SLOW_CALLS);

	LOAD(.unit = UNIT_TICKS, .window.from = { TIME_BEFORE_END, 64LL * MOMENT_NS },
	     .wants_slowest = true);
	assert_near(statistics_of("f")->p50, 15000, 300);
	assert_in_range(statistics_of("f")->max, 19900, 20000);
	ARRAY_EACH(call, &profile_row_named(profile, "f")->slowest)
		assert_true(call->duration < 20000);

	/* A window within one interval is that interval. */
	LOAD(.window = between(5, 5.5));
	assert_exactly(profile_window(profile).from_ns, 4 * MOMENT_NS);
	assert_exactly(profile_window(profile).to_ns, 6 * MOMENT_NS);
}

TEST(a_blip_among_few_calls_weighs_less_than_a_change_among_many)
{
	static const struct {
		double timed;
		double median;
	} steps[] = { { 50000, 1000 }, { 50000, 3000 }, { 8, 20000 } };
	AUTO_INTERVALS interval_array intervals = { 0 };
	const struct figures figures = { 0 };

	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		double timed = steps[i].timed, median = steps[i].median;
		struct interval *added = ARRAY_ADD(&intervals, (struct interval){ .timed = timed });

		histogram_add(&added->histogram,
			      (struct bin){ timed, timed * median, median, .max = median }, 0);
		histogram_finish(&added->histogram);
	}
	assert_true(step_at(&intervals, 2, &figures).factor > 6);
	assert_true(step_at(&intervals, 1, &figures).weight >
		    step_at(&intervals, 2, &figures).weight);
}

TEST(a_drawing_breaks_where_the_median_steps)
{
	AUTO_INTERVALS interval_array intervals = { 0 };
	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = begin(1);

	call_until(thread, site, 4000 - 24, 100000);
	call_until(thread, site, 4000, 300000);
	LOAD(.unit = UNIT_TICKS, .wants_timeline = true);
	timeline_divide(profile, profile_row_named(profile, "f"), &intervals);
	for (size_t limit = 1; limit < 40; limit++) {
		AUTO_INTERVALS interval_array stretches = { 0 };
		uint64_t calls = 0;
		unsigned steps = 0;

		stretches_join(&intervals, figures_of("f"), limit, &stretches);
		assert_in_range(stretches.count, 1, limit);
		for (size_t i = 0; i < stretches.count; i++) {
			struct step step = step_at(&stretches, i, figures_of("f"));

			calls += stretches.items[i].calls;
			if (!step.before)
				continue;
			steps++;
			assert_int_equal(stretches.items[i].first_moment, 4000 - 24);
			assert_near(step.factor, 3, 0.4);
		}
		assert_int_equal(calls, figures_of("f")->calls);
		assert_int_equal(steps, limit >= 2);
	}
}

#define SKIPS_PER_DRAW 63
#define DRAW_RARITY 6

static void draw(struct built_thread *thread, uint32_t site, uint64_t ticks)
{
	built_event(thread, event_note(NOTE_SKIPS, SKIPS_PER_DRAW << EVENT_SITE_BITS | site));
	built_event(thread, event_note(NOTE_LOOK, thread->ticks));
	built_event(thread, event_note(NOTE_DRAW, event_tag(0, DRAW_RARITY, 0)));
	built_call(thread, site, ticks);
	thread->ticks += SKIPS_PER_DRAW * ticks;
}

static void count_skips(struct built_thread *thread, uint32_t site, uint64_t calls)
{
	struct trace_log *log = thread->fold.log;

	log->countdowns = trace->store.allocate(&trace->store, sizeof(struct trace_countdown));
	log->countdown_count = 1;
	*(struct trace_countdown *)store_at(&trace->store, log->countdowns) =
		(struct trace_countdown){ .word = calls * COUNTDOWN_COUNT_ONE, .site = site };
}

TEST(skipped_calls_lie_where_their_draws_noted_them)
{
	const uint64_t unnoted = 40;
	uint32_t outer = built_callee(process, "outer");
	uint32_t dense = built_callee(process, "dense");
	struct built_thread *thread = begin(1);
	uint64_t draws = 0;

	trace->header->sample_period = SAMPLE_AUTO;
	built_enter(thread, outer);
	for (; thread->ticks < BUILT_START_TICKS + 100 * MOMENT_TICKS; draws++)
		draw(thread, dense, 1000);
	built_exit(thread, outer);
	wait_until(thread, 200);
	built_call(thread, outer, 10);
	count_skips(thread, dense, draws * SKIPS_PER_DRAW + unnoted);
	assert_intervals_add_up("dense", false);
	LOAD(.unit = UNIT_TICKS, .window = between(0, 48));
	assert_near(figures_of("dense")->calls, 48.0 * MOMENT_TICKS / 1000, 2 * SKIPS_PER_DRAW);
	assert_near(statistics_of("dense")->total / profile->active_time, 1, 0.01);
	LOAD(.window = between(104, 200));
	assert_int_equal(find_row("dense")->figures.calls, 0);

	/* Its children in earlier intervals are not its own time. */
	LOAD(.unit = UNIT_TICKS, .window = between(64, 104));
	assert_near(statistics_of("outer")->total, 100 * MOMENT_TICKS, MOMENT_TICKS);
	assert_true(statistics_of("outer")->self < 0.45 * statistics_of("outer")->total);
	assert_near(statistics_of("dense")->total, 36 * MOMENT_TICKS, MOMENT_TICKS);
}

TEST(calls_that_return_on_another_thread_are_counted_once)
{
	uint32_t site = built_callee(process, "yield");
	struct built_thread *threads[] = { begin(1), begin(2) };

	for (int i = 0; i < 40; i++) {
		struct built_thread *from = threads[i % 2];
		struct built_thread *to = threads[!(i % 2)];

		built_enter(from, site);
		to->stack_pointer = from->stack_pointer;
		to->ticks = from->ticks + MOMENT_TICKS;
		built_exit(to, site);
	}
	built_enter(threads[0], site);
	assert_intervals_add_up("yield", true);
	LOAD(.window = between(10, 20));
	assert_int_equal(figures_of("yield")->calls, 10);
	assert_int_equal(figures_of("yield")->timed, 10);
}

TEST(calls_without_a_time_are_in_no_interval)
{
	struct trace_definition *function = built_function(process, "f");
	uint32_t site = built_site(process, function->record.id, 8, 0)->record.id;

	function->unlogged_calls = 7;
	call_until(begin(1), site, 8, MOMENT_TICKS / 100);
	LOAD(.window = between(0, 4));
	assert_int_equal(figures_of("f")->calls, figures_of("f")->timed);
	assert_true(profile_warns_of(profile, "in no interval: f (7)"));
}

TEST(a_pause_counts_as_no_time_in_a_window)
{
	uint32_t site = built_callee(process, "f");
	struct built_thread *thread = begin(1);

	call_until(thread, site, 8, 10000);
	pause_set(trace->header, true, 8LL * MOMENT_NS);
	pause_set(trace->header, false, 16LL * MOMENT_NS);
	wait_until(thread, 16);
	call_until(thread, site, 24, 10000);
	LOAD(.unit = UNIT_TICKS, .window = between(4, 20));
	assert_near(profile->active_time, 8 * MOMENT_TICKS, 0.01 * MOMENT_TICKS);
	assert_false(profile_warns_of(profile, "paused several"));

	pause_set(trace->header, true, 22LL * MOMENT_NS);
	pause_set(trace->header, false, 23LL * MOMENT_NS);
	LOAD(.window = between(4, 20));
	assert_true(profile_warns_of(profile, "paused several"));
}

static int64_t wall_time(const char *text)
{
	int64_t wall_ns;

	assert_true(wall_time_read(text, &wall_ns));
	return wall_ns;
}

static void use_zone(const char *zone)
{
	assert_int_equal(setenv("TZ", zone, true), 0);
	tzset();
}

static void wall_times_are_read_as_logs_write_them(void **state)
{
	static const char *const others[] = { "",
					      "14:03",
					      "2027-02-30",
					      "2027-01-02 25:00",
					      "2027-01-02 14",
					      "2027-01-02 14:03 X",
					      "@",
					      "@-1",
					      "@1e9",
					      "9999-01-01" };
	const int64_t wall_ns = 1798898600 * SECOND_NS + SECOND_NS / 4;
	int64_t ns;

	(void)state;
	use_zone("CET-1CEST,M3.5.0,M10.5.0/3");
	assert_int_equal(wall_time("@1798898600.25"), wall_ns);
	assert_int_equal(wall_time("2027-01-02 15:03:20.25"), wall_ns);
	assert_int_equal(wall_time("2027-01-02T14:03:20,250Z"), wall_ns);
	assert_int_equal(wall_time("2027-01-02 14:03:20.25 UTC"), wall_ns);
	assert_int_equal(wall_time("2027-01-02T08:33:20.25-05:30"), wall_ns);
	assert_int_equal(wall_time("2027-07-02 02:00"), wall_time("2027-07-02Z"));
	assert_string_equal(wall_time_iso(wall_ns).text, "2027-01-02T15:03:20.250000+01:00");
	assert_string_equal(wall_time_dated(wall_ns, 2).text, "2027-01-02 15:03:20.25");
	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_false(wall_time_read(others[i], &ns));
	assert_false(wall_time_read_clock("24:00", &ns));
}

static double hours_in(const struct run *run, const char *from, const char *to)
{
	struct window window = { .from.kind = TIME_OF_DAY,
				 .to.kind = to ? TIME_OF_DAY : TIME_NONE };

	assert_true(wall_time_read_clock(from, &window.from.ns));
	assert_true(!to || wall_time_read_clock(to, &window.to.ns));

	struct time_span span = window_asked(&window, run);

	return (to ? span.to_ns : span.from_ns) / 3600 / SECOND_NS;
}

static void a_time_of_day_is_the_last_in_the_run(void **state)
{
	struct run run = { .clock.ticks_per_ns.value = 1, .elapsed_ns = 50 * 3600e9 };

	(void)state;
	use_zone("UTC");
	run.start_realtime_ns = wall_time("2027-01-02 12:00");
	assert_exactly(hours_in(&run, "13:00", NULL), 49);
	assert_exactly(hours_in(&run, "15:00", NULL), 27);
	assert_exactly(hours_in(&run, "13:00", "15:00"), 51);
	assert_exactly(hours_in(&run, "23:00", "01:00"), 37);
	run.elapsed_ns = 3600e9;
	assert_exactly(hours_in(&run, "11:00", NULL), -1);
	assert_exactly(hours_in(&run, "14:00", NULL), 2);
}

static void a_time_of_day_follows_summer_time(void **state)
{
	struct run run = { .clock.ticks_per_ns.value = 1, .elapsed_ns = 0.75 * 3600e9 };

	(void)state;
	use_zone("CET-1CEST,M3.5.0,M10.5.0/3");
	/* These clocks showed 02:30 twice. A run may hold either time, or both. */
	run.start_realtime_ns = wall_time("2027-10-31 02:00+02:00");
	assert_exactly(hours_in(&run, "02:30", NULL), 0.5);
	run.start_realtime_ns = wall_time("2027-10-31 02:00+01:00");
	assert_exactly(hours_in(&run, "02:30", NULL), 0.5);
	run.start_realtime_ns = wall_time("2027-10-31 02:00+02:00");
	run.elapsed_ns = 5 * 3600e9;
	assert_exactly(hours_in(&run, "02:30", NULL), 1.5);

	/* And on the run's second day, not at all. */
	run.start_realtime_ns = wall_time("2027-03-27 02:00");
	run.elapsed_ns = 30 * 3600e9;
	assert_exactly(hours_in(&run, "02:30", NULL), 0.5);

	use_zone("LHST-10:30LHDT-11,M10.1.0,M4.1.0");
	run.elapsed_ns = 0.4 * 3600e9;
	run.start_realtime_ns = wall_time("2027-04-04 01:30+11:00");
	assert_exactly(hours_in(&run, "01:45", NULL), 0.25);
	run.start_realtime_ns = wall_time("2027-04-04 01:30+10:30");
	assert_exactly(hours_in(&run, "01:45", NULL), 0.25);
}

static void the_wall_clock_may_drift(void **state)
{
	struct run run = { .clock.ticks_per_ns.value = 2,
			   .start_realtime_ns = 5000 * SECOND_NS,
			   .drift_ticks = 2000 * SECOND_NS,
			   .drift_ns = 10 * SECOND_NS };

	(void)state;
	assert_int_equal(run_wall_ns(&run, 500e9), 5505 * SECOND_NS);
	assert_int_equal(run_wall_ns(&run, 2000e9), 7010 * SECOND_NS);
	for (int seconds = -100; seconds < 2000; seconds += 130)
		assert_near(run_time_of_wall(&run, run_wall_ns(&run, seconds * 1e9)), seconds * 1e9,
			    1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(intervals_add_up_to_the_whole_run),
		BUILT_TEST(so_they_do_past_the_budget),
		BUILT_TEST(histories_on_whole_paths_stop_growing_past_the_budget),
		BUILT_TEST(a_window_has_its_own_durations_and_shares),
		cmocka_unit_test(a_blip_among_few_calls_weighs_less_than_a_change_among_many),
		BUILT_TEST(a_drawing_breaks_where_the_median_steps),
		BUILT_TEST(skipped_calls_lie_where_their_draws_noted_them),
		BUILT_TEST(calls_that_return_on_another_thread_are_counted_once),
		BUILT_TEST(calls_without_a_time_are_in_no_interval),
		BUILT_TEST(a_pause_counts_as_no_time_in_a_window),
		cmocka_unit_test(wall_times_are_read_as_logs_write_them),
		cmocka_unit_test(a_time_of_day_is_the_last_in_the_run),
		cmocka_unit_test(a_time_of_day_follows_summer_time),
		cmocka_unit_test(the_wall_clock_may_drift),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
