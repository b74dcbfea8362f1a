/* What the launcher can do. Each takes its own name as argv[0], and may set the exit status. */
#ifndef TSCPROF_TOOLS_TSCPROF_COMMANDS_H
#define TSCPROF_TOOLS_TSCPROF_COMMANDS_H

#include "base/error.h"
#include <stdbool.h>

struct launcher_command {
	const char *name;
	const char *operands;
	const char *summary;
	struct error *(*run)(char **argv, int *exit_status);
};

/* Ends with a NULL name. Recording is what happens when no command is named. */
extern const struct launcher_command launcher_commands[];

struct error *record_run(char **argv, int *exit_status);
struct error *compare_run(char **argv, int *exit_status);
struct error *pause_run(char **argv, int *exit_status);
struct error *resume_run(char **argv, int *exit_status);
struct error *clocks_run(char **argv, int *exit_status);

/* What `tscprof pause` and `tscprof resume` do to one trace. */
struct error *pause_trace(const char *path, bool paused);

/* One line on stderr, after the launcher's name. The text may hold any characters. */
void launcher_say(const char *format, ...) PRINTF_LIKE(1);

#endif
