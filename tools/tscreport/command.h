/* A new command is one file that defines a struct command, and a row in commands.def. */
#ifndef TSCPROF_TOOLS_TSCREPORT_COMMAND_H
#define TSCPROF_TOOLS_TSCREPORT_COMMAND_H

struct command {
	const char *name;
	const char *operands; /* for its usage line */
	const char *summary;
	const struct option_row *const *options; /* ends with NULL */
	/* Optional. Sees each operand in its place among the options, instead of `operands`. */
	void (*take_operand)(const char *operand);
	struct error *(*run)(void);
};

/* A row of `options` that no other command has. */
#define OWN_OPTION(...) (&(const struct option_row)OPTION(__VA_ARGS__))

#define COMMAND(name) extern const struct command command_##name;
#include "options/request.h"
#include "tscreport/commands.def"
#undef COMMAND

/* Without operands, takes trace.bin or, if that is absent, the traces of a job's ranks. */
void request_default_operands(void);

/* A `take_operand`. A first operand that is no file, and has no . or /, stands for -e. */
void request_take_function(const char *operand);

/* Loads the operands, or that default, as `request.profile` says. */
struct error *request_load(struct profile **profile);

/* Begins a document on stdout, and ends it with the profile's warnings. */
void request_begin_document(const struct profile *profile, struct document *document);
struct error *request_end_document(const struct profile *profile, struct document *document);

#endif
