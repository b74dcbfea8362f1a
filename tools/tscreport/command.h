/* A new command is one file that defines a struct command, and a row in commands.def. */
#ifndef TSCPROF_TOOLS_TSCREPORT_COMMAND_H
#define TSCPROF_TOOLS_TSCREPORT_COMMAND_H

#include "views/report/row_view.h"

/* What the command line asked for. A command keeps its own options in its own file. */
struct request {
	ARRAY(const char *) operands;
	const char *function; /* an operand that has gone into the selection */
	const struct format *format;
	struct selection selection;
	struct profile_options profile;
	struct view_options view;
	int exit_status; /* for a command that succeeds and still has bad news */
};

struct option_row {
	const char *name;
	char letter;		/* or 0 */
	const char *value_name; /* NULL if it takes no value */
	const char *help;
	struct error *(*apply)(struct request *request, const char *value);
};

extern const struct option_row option_format;
extern const struct option_row option_unit;
extern const struct option_row option_select;
extern const struct option_row option_raw;
extern const struct option_row option_by;
extern const struct option_row option_sort;
extern const struct option_row option_top;
extern const struct option_row option_columns;

struct command {
	const char *name;
	const char *operands; /* for its usage line */
	const char *summary;
	const struct option_row *const *options; /* ends with NULL */
	/* Optional. Sees each operand in its place among the options, instead of `operands`. */
	struct error *(*take_operand)(struct request *request, const char *operand);
	struct error *(*run)(struct request *request);
};

#define COMMAND(name) extern const struct command command_##name;
#include "tscreport/commands.def"
#undef COMMAND

/* Without operands, takes trace.bin or, if that is absent, the traces of a job's ranks. */
void request_default_operands(struct request *request);

/* A `take_operand`. A first operand that is no file, and has no . or /, stands for -e. */
struct error *request_take_function(struct request *request, const char *operand);

/* Loads the operands, or that default, as `request->profile` says. */
struct error *request_load(struct request *request, struct profile **profile);

/* Begins a document on stdout, and ends it with the profile's warnings. */
void request_begin_document(const struct request *request, const struct profile *profile,
			    struct document *document);
struct error *request_end_document(const struct profile *profile, struct document *document);

/* For an option's value. Fails unless it is a whole number from 1 up. */
struct error *option_read_count(const char *option, const char *value, size_t *count);

#endif
