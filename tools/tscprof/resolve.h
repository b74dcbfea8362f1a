/* Works out for the preload what it cannot: see names_file.h. */
#ifndef TSCPROF_TOOLS_TSCPROF_RESOLVE_H
#define TSCPROF_TOOLS_TSCPROF_RESOLVE_H

#include "shared/settings/settings.h"
#include "tscprof/loaded_files.h"

/*
 * Returns the directory, which it also names in the environment, or NULL if the preload needs no
 * help. What goes wrong is said on stderr, and does not keep the program from running.
 */
char *resolve_names(struct file_owners owners, const struct settings *settings, bool may_fetch);

/* Removes the directory, if there is one, and frees its name. */
void resolve_remove(char **directory);

#endif
