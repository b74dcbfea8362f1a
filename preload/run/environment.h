/* How children find their run: two variables in the environment that the program started with. */
#ifndef TSCPROF_RUN_ENVIRONMENT_H
#define TSCPROF_RUN_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

struct inherited_run {
	uint64_t id;	  /* 0: the run could not be recorded */
	const char *path; /* It points into the environment. */
	bool has_same_settings;
};

void environment_init(char **envp);

/* Returns false unless a run is named. */
bool environment_find_run(char **envp, struct inherited_run *inherited);

/* Whether a program that is started with this environment would look for this run. */
bool environment_leads_here(char **envp, uint64_t id);

/* Only before the program's code has run. */
void environment_name_run(char **envp, uint64_t id, const char *path);

#endif
