/* The command line of a recording. */
#ifndef TSCPROF_TOOLS_TSCPROF_LAUNCH_OPTIONS_H
#define TSCPROF_TOOLS_TSCPROF_LAUNCH_OPTIONS_H

#include "options/option.h"
#include "shared/settings/setting_table.h"
#include <sys/types.h>

/* One of tscreport's options. The value is NULL if it takes none. */
struct report_flag {
	const struct option_row *row;
	const char *value;
};

struct launch_options {
	char *settings[SETTING_ID_COUNT]; /* checked values; NULL where no flag was given */
	ARRAY(struct report_flag) report_flags;
	unsigned annotate_rate_hz; /* 0 without --annotate */
	ARRAY(pid_t) pids;	   /* to attach to */
	double duration_ns;	   /* 0 without --duration */
	bool no_children;
	bool is_native;
	bool only_lists;
	bool no_report;
	bool wants_help;
	bool wants_version;
	char **command; /* points into argv */
};

/* Call it once. Deinit the options even after a failure. */
struct error *launch_options_parse(char **argv, struct launch_options *options);
void launch_options_deinit(struct launch_options *options);

/*
 * In place of that, for a command with flags of its own. Adds those of the settings, except
 * `output`, and reads all the words.
 */
struct error *launch_options_parse_settings(struct option_syntax *syntax, char **argv,
					    char *settings[SETTING_ID_COUNT]);

void launcher_print_help(void);

#endif
