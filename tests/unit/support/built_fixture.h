/* Gives each test a fresh built trace with one process, and frees what it loads. */
#ifndef TSCPROF_TESTS_BUILT_FIXTURE_H
#define TSCPROF_TESTS_BUILT_FIXTURE_H

#include "shared/format/event.h"
#include "support/trace_builder.h"
#include "support/unit.h"
#include <math.h>

#define FIXTURE_PID 100

static struct built_trace *trace;
static struct built_process *process;
static struct profile *profile;

static inline int fixture_set_up(void **state)
{
	(void)state;
	trace = built_trace_create();
	process = built_process_add(trace, FIXTURE_PID, NULL);
	return 0;
}

static inline int fixture_tear_down(void **state)
{
	(void)state;
	profile_destroy(TAKE(profile));
	built_trace_destroy(TAKE(trace));
	return 0;
}

#define BUILT_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Takes the members of struct profile_options. */
#define LOAD(...)                        \
	(profile_destroy(TAKE(profile)), \
	 profile = built_profile(trace, (struct profile_options){ __VA_ARGS__ }))

#define assert_near(actual, expected, tolerance)                                      \
	do {                                                                          \
		if (!(fabs((double)(actual) - (expected)) <= (tolerance)))            \
			fail_msg("%s is %.10g, not %.10g", #actual, (double)(actual), \
				 (double)(expected));                                 \
	} while (0)

#define assert_exactly(actual, expected) assert_near(actual, expected, 1e-6)

static inline const struct statistics *statistics_of(const char *name)
{
	return &profile_row_named(profile, name)->statistics;
}

static inline const struct figures *figures_of(const char *name)
{
	return &profile_row_named(profile, name)->figures;
}

#endif
