/*
 * What needs a demangler, a decompressor or debug information is worked out by the launcher, and
 * left for the preload in a directory that SETTINGS_RUN_NAMES_VARIABLE names. That holds:
 * - the lists of patterns and of values with their members, each in a file named after the list as
 *   typed;
 * - for an object whose names the preload cannot read, an ELF file with only a symbol table, named
 *   after the object's struct trace_file_identity.
 */
#ifndef TSCPROF_SHARED_SELECT_NAMES_FILE_H
#define TSCPROF_SHARED_SELECT_NAMES_FILE_H

#include "shared/text/text.h"

static inline void names_file_add_path(struct text *path, const char *directory, const void *key,
				       size_t key_bytes)
{
	text_add(path, directory);
	text_add(path, "/");
	text_add_hex(path, text_hash(TEXT_HASH_SEED, key, key_bytes));
}

#endif
