/* The command line: which command it names, and what it asks of it. */
#ifndef TSCPROF_TOOLS_TSCREPORT_ARGUMENTS_H
#define TSCPROF_TOOLS_TSCREPORT_ARGUMENTS_H

#include "tscreport/command.h"

/* Sets `command` to NULL if --help or --version has been answered and nothing is left to do. */
struct error *arguments_parse(int argc, char **argv, struct request *request,
			      const struct command **command);

extern const struct command *const commands[];
extern const size_t command_count;

/* Removes the word that names the command. Without one, returns the default. */
const struct command *command_word_take(int *argc, char **argv);

void help_print(const struct command *command);

#endif
