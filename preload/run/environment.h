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

/* Why a program that starts with this environment would not look for this run: a LAUNCH_ flag. */
uint8_t environment_obstacle(char **envp, uint64_t id);

/* Whether its loader would fail to read this library. */
bool environment_hides_library(void);

/* Only before the program's code has run. */
void environment_name_run(char **envp, uint64_t id, const char *path);

#endif
