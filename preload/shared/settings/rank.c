#include "shared/settings/rank.h"
#include "shared/settings/settings.h"
#include "shared/text/text.h"
#include <string.h>

#define MAX_JOB_VARIABLES 3

struct launcher {
	const char *rank;
	const char *count;
	const char *witness; /* must be set as well, where the rank's name alone proves little */
	const char *job[MAX_JOB_VARIABLES];
	bool is_slurm;
};

/* Launchers nest, and a child inherits every variable, so the likely innermost comes first. */
static const struct launcher launchers[] = {
	{ "RANK", "WORLD_SIZE", .witness = "TORCHELASTIC_RUN_ID",
	  .job = { "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_PORT" } },
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
	  .job = { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid" } },
	{ "PALS_RANKID", "PMI_SIZE", .job = { "PALS_APID" } },
	{ "PMI_RANK", "PMI_SIZE", .job = { "PMI_JOBID", "PMI_KVSNAME", "FLUX_JOB_ID" } },
	{ "PMI_ID", "PMI_SIZE", .witness = "PMI_PORT" },
	{ "PMIX_RANK", "PMIX_SIZE", .job = { "PMIX_NAMESPACE" } },
	{ "FLUX_TASK_RANK", "FLUX_JOB_SIZE", .job = { "FLUX_JOB_ID" } },
	{ "RANK", "WORLD_SIZE", .witness = "WORLD_SIZE", .job = { "MASTER_ADDR", "MASTER_PORT" } },
	{ "SLURM_PROCID", "SLURM_NTASKS", .job = { "SLURM_STEP_ID" }, .is_slurm = true },
};

#define LAUNCHER_COUNT (sizeof(launchers) / sizeof(*launchers))

/* These tell one batch job from another, whichever launcher runs inside it. */
static const char *const batch_variables[MAX_JOB_VARIABLES] = { "SLURM_JOB_ID", "PBS_JOBID",
								"LSB_JOBID" };

/* Returns -1 unless the variable holds a number that fits. */
static int32_t read_number(char *const *envp, const char *name)
{
	const char *digits = settings_variable_value(envp, name);
	uint64_t number = 0;
	const char *end = digits ? text_read_number(digits, 10, &number) : NULL;

	return end && !*end && number <= INT32_MAX ? (int32_t)number : -1;
}

static int32_t rank_under(const struct launcher *launcher, char *const *envp)
{
	if (launcher->witness && !settings_variable_value(envp, launcher->witness))
		return -1;
	/*
	 * A batch script has no step, salloc's shell has one with a huge number, and the one task
	 * of `srun --pty bash` is no parallel job.
	 */
	if (launcher->is_slurm &&
	    (read_number(envp, "SLURM_STEP_ID") < 0 || read_number(envp, launcher->count) == 1))
		return -1;
	return read_number(envp, launcher->rank);
}

/* PMIx gives no size, but the launcher around it does, and shows itself by the same rank. */
static int32_t count_ranks(const struct launcher *first, int32_t rank, char *const *envp)
{
	for (const struct launcher *each = first; each < launchers + LAUNCHER_COUNT; each++) {
		int32_t count = read_number(envp, each->count);

		if (count > rank && rank_under(each, envp) == rank)
			return count;
	}
	return 0;
}

static uint64_t hash_values(uint64_t hash, const char *const *names, char *const *envp)
{
	for (size_t i = 0; i < MAX_JOB_VARIABLES && names[i]; i++) {
		const char *value = settings_variable_value(envp, names[i]);

		if (value)
			hash = text_hash(hash ? hash : TEXT_HASH_SEED, value, strlen(value) + 1);
	}
	return hash;
}

struct rank rank_detect(char *const *envp)
{
	for (const struct launcher *each = launchers; each < launchers + LAUNCHER_COUNT; each++) {
		int32_t rank = rank_under(each, envp);

		if (rank < 0)
			continue;
		return (struct rank){
			.rank = rank,
			.count = count_ranks(each, rank, envp),
			.job_hash =
				hash_values(hash_values(0, each->job, envp), batch_variables, envp),
		};
	}
	return (struct rank){ .rank = -1 };
}
