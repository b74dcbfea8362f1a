/* A command line as words, with a shell's quoting and nothing else of a shell. */
#ifndef TSCPROF_TOOLS_TRIAL_COMMAND_WORDS_H
#define TSCPROF_TOOLS_TRIAL_COMMAND_WORDS_H

#include "base/array.h"
#include "base/error.h"

/* Points out what seems to be meant for a shell. The caller frees the words either way. */
struct error *command_words_split(const char *command, string_array *words);

#endif
