/* The file around a page's data: the sources in page/, and how the data is packed between them. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_SHELL_H
#define TSCPROF_TOOLS_EXPORT_HTML_SHELL_H

#include <stdio.h>

void shell_begin(FILE *stream);

/* Each takes JSON under a name of our own. Packed, it is gzipped and in base64. */
void shell_add_plain(FILE *stream, const char *name, const char *json);
void shell_add_packed(FILE *stream, const char *name, const char *bytes, size_t count);
void shell_end(FILE *stream);

#endif
