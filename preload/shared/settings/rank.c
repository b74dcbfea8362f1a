#include "shared/settings/rank.h"
#include "shared/settings/settings.h"
#include "shared/text/text.h"
#include <string.h>

#define MAX_JOB_VARIABLES 3

struct launcher {
	const char *rank;
	const char *count;
	const char *witness; /* must be set as well, where the rank's name alone proves little */
	const char *needed_number; /* the same, for one that must hold a number */
	const char *job[MAX_JOB_VARIABLES];
	bool is_set_by_slurm; /* too, or by one of its MPI plugins, in every step */
};

/* Launchers nest, and a child inherits every variable, so the likely innermost comes first. */
static const struct launcher launchers[] = {
	{ "RANK", "WORLD_SIZE", .witness = "TORCHELASTIC_RUN_ID",
	  .job = { "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_PORT" } },
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
	  .job = { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid" } },
	{ "PALS_RANKID", "PMI_SIZE", .job = { "PALS_APID" }, .is_set_by_slurm = true },
	{ "PMI_RANK", "PMI_SIZE", .job = { "PMI_JOBID", "PMI_KVSNAME", "FLUX_JOB_ID" },
	  .is_set_by_slurm = true },
	{ "PMI_ID", "PMI_SIZE", .witness = "PMI_PORT" },
	{ "PMIX_RANK", "PMIX_SIZE", .job = { "PMIX_NAMESPACE" }, .is_set_by_slurm = true },
	{ "FLUX_TASK_RANK", "FLUX_JOB_SIZE", .job = { "FLUX_JOB_ID" } },
	{ "RANK", "WORLD_SIZE", .witness = "WORLD_SIZE", .job = { "MASTER_ADDR", "MASTER_PORT" } },
	/* A batch script has no step, and salloc's shell has one with a huge number. */
	{ "SLURM_PROCID", "SLURM_NTASKS", .needed_number = "SLURM_STEP_ID",
	  .job = { "SLURM_STEP_ID" }, .is_set_by_slurm = true },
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

/*
 * The one task of `srun --pty bash` is no parallel job. A launcher started from that shell sets a
 * size or, as PMIx gives none, a namespace of its own.
 */
static bool is_lone_slurm_task(const struct launcher *launcher, char *const *envp)
{
	if (!launcher->is_set_by_slurm || read_number(envp, "SLURM_NTASKS") != 1)
		return false;

	int32_t count = read_number(envp, launcher->count);
	const char *name_space = settings_variable_value(envp, "PMIX_NAMESPACE");

	return count == 1 || (count < 0 && name_space &&
			      text_starts_with_any(name_space, (const char *[]){ "slurm.", NULL }));
}

static int32_t rank_under(const struct launcher *launcher, char *const *envp)
{
	if ((launcher->witness && !settings_variable_value(envp, launcher->witness)) ||
	    (launcher->needed_number && read_number(envp, launcher->needed_number) < 0) ||
	    is_lone_slurm_task(launcher, envp))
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
