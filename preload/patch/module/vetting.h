/* Refuses the targets that can be seen to be unfit without decoding them, on any CPU. */
#ifndef TSCPROF_PATCH_MODULE_VETTING_H
#define TSCPROF_PATCH_MODULE_VETTING_H

#include "patch/module/job.h"

void vet_targets(struct job *job);

#endif
