/* The options that several commands share. The launcher reads them too, to check them early. */
#ifndef TSCPROF_TOOLS_OPTIONS_REQUEST_H
#define TSCPROF_TOOLS_OPTIONS_REQUEST_H

#include "options/option.h"
#include "views/report/row_view.h"

/* What this process's command line asked for. A command keeps its own options in its own file. */
struct request {
	name_array operands;
	const char *function; /* an operand that has gone into the selection */
	const struct format *format;
	bool wants_page; /* in place of that */
	struct selection selection;
	struct profile_options profile;
	struct view_options view;
	bool may_fetch;	 /* debug files, from a server */
	int exit_status; /* for a command that succeeds and still has bad news */
};

extern struct request request;

extern const struct option_row option_format, option_format_or_page;
extern const struct option_row option_unit;
extern const struct option_row option_select;
extern const struct option_row option_debuginfod;
extern const struct option_row option_raw;
extern const struct option_row option_by;
extern const struct option_row option_stack_depth;
extern const struct option_row option_lines;
extern const struct option_row option_sort;
extern const struct option_row option_top;
extern const struct option_row option_columns;
extern const struct option_row option_from;
extern const struct option_row option_to;
extern const struct option_row option_wall_clock;
/* For views of instruction samples. They say why there can be no window. */
extern const struct option_row option_no_from;
extern const struct option_row option_no_to;

/* Sets the struct time_point at `data`. A wall-clock time also has times shown that way. */
struct error *option_read_time_point(const struct option_row *row, const char *value);

/* Reads the value of --by. */
struct error *option_read_split(const struct option_row *row, const char *value);

/* Those of the plain report. The list ends with NULL. */
extern const struct option_row *const report_options[];

/* Fails if --sort or --columns names a column that no run started here could have. */
struct error *request_check_columns(void);

#endif
