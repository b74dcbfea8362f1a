/* Tells one parallel job from another where its variables do not. */
#ifndef TSCPROF_RUN_JOB_H
#define TSCPROF_RUN_JOB_H

#include "shared/settings/rank.h"

/* rank_detect(), with what MPICH's launcher shows of the job added to the hash. */
struct rank job_find_rank(char *const *envp);

#endif
