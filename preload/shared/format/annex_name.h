/* The annex of one user is DIRECTORY/tscprof.RUN.UID.annex. */
#ifndef TSCPROF_SHARED_FORMAT_ANNEX_NAME_H
#define TSCPROF_SHARED_FORMAT_ANNEX_NAME_H

#include "shared/text/text.h"

/* The text holds the directory, with its last slash. */
static inline void annex_add_name(struct text *path, uint64_t run_id, uint32_t user)
{
	text_add(path, "tscprof.");
	text_add_hex(path, run_id);
	text_add(path, ".");
	text_add_decimal(path, user);
	text_add(path, ".annex");
}

#endif
