#include "annotate/sampler/address_space.h"
#include "annotate/sampler/sampler.h"
#include "support/random.h"
#include "support/unit.h"
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define ADDRESSES 64

TEST(an_address_belongs_to_the_last_mapping_over_it)
{
	struct random generator = random_seeded(1);

	static struct mapped_file files[2];
	struct code_mapping expected[ADDRESSES] = { 0 };
	struct address_space space = { 0 };

	for (int round = 0; round < 5000; round++) {
		uint64_t start = random_below(&generator, ADDRESSES);
		struct code_mapping mapping = {
			start,
			start + 1 +
				random_below(&generator,
					     random_below(&generator, ADDRESSES - start) + 1),
			random_below(&generator, 1000),
			random_below(&generator, 3) ? &files[random_below(&generator, 2)] : NULL
		};

		address_space_map(&space, mapping);
		for (uint64_t at = 0; at < ADDRESSES; at++) {
			const struct code_mapping *found = address_space_find(&space, at);

			if (at >= mapping.start && at < mapping.end)
				expected[at] = mapping;
			assert_ptr_equal(found ? found->file : NULL, expected[at].file);
			if (found)
				assert_int_equal(found->file_offset - found->start,
						 expected[at].file_offset - expected[at].start);
		}
		assert_true(space.mappings.count <= ADDRESSES);
	}
	ARRAY_FREE(&space.mappings);
}

TEST(memory_follows_addresses_and_a_full_count_starts_another)
{
	CLEANUP(harvest_deinit) struct harvest harvest = { .plan.events[0].period = 7 };
	struct mapped_file *file = harvest_file(&harvest, "/a", (struct trace_file_identity){ 0 });

	for (int i = 0; i < 1000; i++) {
		harvest_count(&harvest, 0, file, i % 2);
		harvest_count(&harvest, 0, NULL, i);
	}
	assert_int_equal(harvest.samples[0].count, 3);
	assert_int_equal(harvest.samples[0].items[0].weight, 500 * 7);
	harvest.samples[0].items[0].count = UINT32_MAX;
	harvest_count(&harvest, 0, file, 0);
	assert_int_equal(harvest.samples[0].items[0].count, UINT32_MAX);
	assert_int_equal(harvest.samples[0].items[3].count, 1);
}

TEST(plans_fall_from_topdown_to_the_clock)
{
	struct plan plans[SAMPLER_MAX_PLANS];

	assert_int_equal(plans_list((struct cpu_model){ CPU_VENDOR_AMD, 0x1a, 2 }, 4000, plans), 3);
	/* One of AMD's six counters is left to the NMI watchdog. */
	assert_int_equal(plans[0].count, 5);
	assert_string_equal(plans[0].events[0].counter.name, "cycles");
	assert_int_equal(plans[1].count, 2);
	assert_string_equal(plans[2].events[0].counter.name, "cpu-clock");
	assert_int_equal(plans[2].events[0].period, 250007);
	assert_int_equal(plans_list((struct cpu_model){ .vendor = CPU_VENDOR_OTHER }, 4000, plans),
			 2);
}

static struct planned_event software(uint64_t config, uint64_t period)
{
	return (struct planned_event){ { .type = PERF_TYPE_SOFTWARE, .config = config }, period };
}

static uint64_t total_of(const struct harvest *harvest, size_t event)
{
	uint64_t total = 0;

	ARRAY_EACH(sample, &harvest->samples[event])
		total += sample->count;
	return total;
}

static bool kernel_allows_sampling(void)
{
	struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(clock),
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = 100000,
					 .disabled = true,
					 .exclude_kernel = true };
	AUTO_CLOSE int descriptor = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);

	return descriptor >= 0;
}

/* Software events stand in for the hardware group, which few test machines have. */
TEST(a_group_is_sampled_event_by_event_after_a_plan_fails)
{
	const struct plan plans[] = {
		{ { software(PERF_COUNT_SW_CPU_CLOCK, 100000), software(UINT32_MAX, 1) },
		  2,
		  false },
		{ { software(PERF_COUNT_SW_DUMMY, 1), software(PERF_COUNT_SW_PAGE_FAULTS, 1),
		    software(PERF_COUNT_SW_CPU_CLOCK, 100000) },
		  3,
		  false },
		{ { software(PERF_COUNT_SW_CPU_CLOCK, 100000) }, 1, false },
	};
	struct sampler sampler = { 0 };

	if (!kernel_allows_sampling())
		skip();

	pid_t child = fork();

	if (!child) {
		raise(SIGSTOP);
		execlp("sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done", NULL);
		_exit(1);
	}
	waitpid(child, NULL, WUNTRACED);
	sampler_start(&sampler, child, plans, COUNT_OF(plans));
	kill(child, SIGCONT);
	waitpid(child, NULL, 0);
	sampler_stop(&sampler);
	assert_int_equal(sampler.harvest.sampling.error, 0);
	assert_int_equal(sampler.harvest.plan.count, 3);
	assert_int_equal(total_of(&sampler.harvest, 0), 0);
	assert_true(total_of(&sampler.harvest, 1) >= 10);
	assert_true(total_of(&sampler.harvest, 2) >= 10);
	assert_true(sampler.harvest.sampled_files.count >= 2);
	harvest_deinit(&sampler.harvest);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_address_belongs_to_the_last_mapping_over_it),
		cmocka_unit_test(memory_follows_addresses_and_a_full_count_starts_another),
		cmocka_unit_test(plans_fall_from_topdown_to_the_clock),
		cmocka_unit_test(a_group_is_sampled_event_by_event_after_a_plan_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
