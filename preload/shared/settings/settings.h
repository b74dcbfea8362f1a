/* Settings from their defaults, a config file and the environment. Only this reads TSCPROF_*. */
#ifndef TSCPROF_SHARED_SETTINGS_SETTINGS_H
#define TSCPROF_SHARED_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The preload adds these two to the environment, so that children find their run. */
#define SETTINGS_RUN_VARIABLE "TSCPROF_RUN"
#define SETTINGS_RUN_TRACE_VARIABLE "TSCPROF_RUN_TRACE"
/* The launcher sets it: see names_file.h. */
#define SETTINGS_RUN_NAMES_VARIABLE "TSCPROF_RUN_NAMES"

/* The choices of `fence` are enum trace_fence. */
enum setting_keep {
	KEEP_RECENT,
	KEEP_ALL,
};

enum setting_clock {
	CLOCK_CHOICE_AUTO,
	CLOCK_CHOICE_COUNTER,
	CLOCK_CHOICE_MONOTONIC,
	CLOCK_CHOICE_GETTIMEOFDAY,
};

#define SETTING_TYPE_LIST const char *
#define SETTING_TYPE_PATH const char *
#define SETTING_TYPE_CHOICE uint32_t
#define SETTING_TYPE_COUNT uint32_t /* 0 for `auto` */
#define SETTING_TYPE_SWITCH bool

/* Strings are never NULL. */
struct settings {
#define SETTING(key, type, ...) SETTING_TYPE_##type key;
#include "shared/settings/settings.def"
#undef SETTING
};

struct settings_host {
	void *context;
	/* Returns memory that outlives the settings, or NULL. */
	void *(*allocate)(void *context, size_t bytes);
	/* Returns 0 or -errno. The text has a NUL after `bytes`, is writable, and stays. */
	int (*read_file)(void *context, const char *path, char **text, size_t *bytes);
	/* One line, without its newline, that names a bad setting. Its earlier value stays. */
	void (*complain)(void *context, const char *line);
};

/* Later wins: default, config file, environment. Nothing in the result points into `envp`. */
void settings_load(const struct settings_host *host, char *const *envp, struct settings *settings);

/*
 * A hash of the settings' variables and of the rank, in any order. A child whose hash differs
 * from its parent's was given other orders, and starts a run of its own.
 */
uint64_t settings_environment_hash(char *const *envp);

/* Returns the entry of `envp` that sets this variable, or NULL. */
char **settings_find_variable(char *const *envp, const char *name);

/* Returns the variable's value, or NULL if it is unset or empty. */
const char *settings_variable_value(char *const *envp, const char *name);

#endif
