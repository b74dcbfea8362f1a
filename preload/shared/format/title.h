/* A program gives itself a title by writing over its first argument, which is what `ps` shows. */
#ifndef TSCPROF_SHARED_FORMAT_TITLE_H
#define TSCPROF_SHARED_FORMAT_TITLE_H

#include "shared/format/trace_format.h"
#include <stdbool.h>
#include <string.h>

/* Takes the start of the first argument as it is now, and as it was. */
static inline bool title_is_given(const char *now, const char original[TRACE_TITLE_BYTES])
{
	if (!now[0] || strncmp(now, original, TRACE_TITLE_BYTES - 1) == 0)
		return false;

	size_t kept = 0;

	while (now[kept] && now[kept] == original[kept])
		kept++;
	/* dirname() cuts the argument at a slash, and means no title by that. */
	return now[kept] || (original[kept] != '/' && original[kept - 1] != '/');
}

/* Some programs pad their title with spaces. A reader may be looking, so nothing is cleared first.
 */
static inline void title_store(const char *text, char title[TRACE_TITLE_BYTES])
{
	size_t bytes = 0;

	while (bytes < TRACE_TITLE_BYTES - 1 && text[bytes])
		bytes++;
	while (bytes && text[bytes - 1] == ' ')
		bytes--;
	if (title[bytes] || memcmp(title, text, bytes) != 0) {
		memcpy(title, text, bytes);
		title[bytes] = '\0';
	}
}

#endif
