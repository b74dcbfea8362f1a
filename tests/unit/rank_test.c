#include "shared/settings/rank.h"
#include "support/unit.h"

#define DETECT(...) rank_detect((char *[]){ __VA_ARGS__, NULL })

static void assert_rank(struct rank found, int rank, int count)
{
	assert_int_equal(found.rank, rank);
	assert_int_equal(found.count, count);
}

static void each_launcher_is_known(void **state)
{
	(void)state;
	assert_rank(DETECT("OMPI_COMM_WORLD_RANK=2", "OMPI_COMM_WORLD_SIZE=4"), 2, 4);
	assert_rank(DETECT("PMI_RANK=0", "PMI_SIZE=1"), 0, 1);
	assert_rank(DETECT("PMI_ID=3", "PMI_PORT=host:1"), 3, 0);
	assert_rank(DETECT("PALS_RANKID=1", "PMI_SIZE=2"), 1, 2);
	assert_rank(DETECT("FLUX_TASK_RANK=5", "FLUX_JOB_SIZE=6"), 5, 6);
	assert_rank(DETECT("RANK=1", "WORLD_SIZE=8"), 1, 8);
	assert_rank(DETECT("SLURM_PROCID=7", "SLURM_NTASKS=9", "SLURM_STEP_ID=0"), 7, 9);
	assert_rank(DETECT("PMIX_RANK=7", "SLURM_PROCID=7", "SLURM_NTASKS=9", "SLURM_STEP_ID=0"), 7,
		    9);
}

static void leftover_variables_are_no_launcher(void **state)
{
	(void)state;
	assert_rank(DETECT("RANK=1"), -1, 0);
	assert_rank(DETECT("PMI_RANK=1x"), -1, 0);
	assert_rank(DETECT("PMI_RANK=4294967297"), -1, 0);
	assert_rank(DETECT("SLURM_PROCID=0", "SLURM_NTASKS=4"), -1, 0);
	assert_rank(DETECT("SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_STEP_ID=4294967290"), -1, 0);
	assert_rank(DETECT("SLURM_PROCID=0", "SLURM_NTASKS=1", "SLURM_STEP_ID=0"), -1, 0);
}

#define LONE_TASK "SLURM_PROCID=0", "SLURM_NTASKS=1", "SLURM_STEP_ID=0"

static void an_interactive_step_is_no_job_under_any_mpi_plugin(void **state)
{
	(void)state;
	assert_rank(DETECT(LONE_TASK, "PMI_RANK=0", "PMI_SIZE=1", "PMI_JOBID=7.0"), -1, 0);
	assert_rank(DETECT(LONE_TASK, "PMIX_RANK=0", "PMIX_NAMESPACE=slurm.pmix.7.0"), -1, 0);
	assert_rank(DETECT(LONE_TASK, "PALS_RANKID=0", "PMI_RANK=0", "PMI_SIZE=1"), -1, 0);
}

static void a_launcher_inside_an_interactive_step_has_ranks(void **state)
{
	(void)state;
	assert_rank(DETECT(LONE_TASK, "PMI_RANK=0", "PMI_SIZE=4", "PMI_JOBID=7.0"), 0, 4);
	assert_rank(DETECT(LONE_TASK, "PMI_RANK=0", "PMI_SIZE=1", "PMI_ID=2", "PMI_PORT=a:1"), 2,
		    0);
	assert_rank(DETECT(LONE_TASK, "PMI_RANK=0", "PMI_SIZE=1", "PMIX_RANK=3",
			   "PMIX_NAMESPACE=prterun-a-9@1"),
		    3, 0);
}

static void the_innermost_launcher_wins(void **state)
{
	(void)state;
	assert_rank(DETECT("SLURM_PROCID=0", "SLURM_STEP_ID=1", "PMI_RANK=3", "PMI_SIZE=4"), 3, 4);
	assert_rank(DETECT("RANK=0", "WORLD_SIZE=1", "PMI_RANK=3", "PMI_SIZE=4"), 3, 4);
	assert_rank(DETECT("PMI_RANK=0", "TORCHELASTIC_RUN_ID=a", "RANK=5", "WORLD_SIZE=8"), 5, 8);
}

static void the_hash_names_the_job_and_not_the_rank(void **state)
{
	uint64_t job = DETECT("PMIX_RANK=0", "PMIX_NAMESPACE=a", "SLURM_JOB_ID=1").job_hash;

	(void)state;
	assert_int_equal(
		job, DETECT("PMIX_RANK=1", "PMIX_NAMESPACE=a", "SLURM_JOB_ID=1", "SLURM_STEP_ID=2")
			     .job_hash);
	assert_int_not_equal(job,
			     DETECT("PMIX_RANK=0", "PMIX_NAMESPACE=b", "SLURM_JOB_ID=1").job_hash);
	assert_int_not_equal(job,
			     DETECT("PMIX_RANK=0", "PMIX_NAMESPACE=a", "SLURM_JOB_ID=2").job_hash);
	assert_int_equal(DETECT("PMI_RANK=0").job_hash, 0);
}

static void assert_name(const char *output, int rank, const char *expected)
{
	char name[32];

	assert_true(rank_trace_name(output, &(struct rank){ .rank = rank }, 99, "node", name,
				    sizeof(name)));
	assert_string_equal(name, expected);
}

static void each_rank_gets_its_own_name(void **state)
{
	(void)state;
	assert_name("", -1, "trace.bin");
	assert_name("", 3, "trace.3.bin");
	assert_name("out/", 3, "out/trace.3.bin");
	assert_name("%h.bin", 3, "node.3.bin");
	assert_name("a.d/.run", 3, "a.d/.run.3");
	assert_name("run.%r", 3, "run.3");
	assert_name("%p.bin", 3, "99.bin");
	assert_name("%%r%x%", 3, "%r%x%.3");
	assert_name("%r.bin", -1, "0.bin");
}

static void a_name_that_does_not_fit_is_refused(void **state)
{
	char name[sizeof("trace.bin")];

	(void)state;
	assert_false(rank_trace_name("", &(struct rank){ .rank = 1 }, 1, "", name, sizeof(name)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_launcher_is_known),
		cmocka_unit_test(leftover_variables_are_no_launcher),
		cmocka_unit_test(an_interactive_step_is_no_job_under_any_mpi_plugin),
		cmocka_unit_test(a_launcher_inside_an_interactive_step_has_ranks),
		cmocka_unit_test(the_innermost_launcher_wins),
		cmocka_unit_test(the_hash_names_the_job_and_not_the_rank),
		cmocka_unit_test(each_rank_gets_its_own_name),
		cmocka_unit_test(a_name_that_does_not_fit_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
