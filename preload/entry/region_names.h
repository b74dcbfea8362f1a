/* The names that regions have been given at run time. */
#ifndef TSCPROF_ENTRY_REGION_NAMES_H
#define TSCPROF_ENTRY_REGION_NAMES_H

#include <stdint.h>

/*
 * Returns the word that goes with this name, which is 0 at first. Once there are too many names, a
 * new one is replaced by one that they all share. Takes no lock, and is safe in a signal handler.
 */
uint32_t *region_names_find(const char **name);

#endif
