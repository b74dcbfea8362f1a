/* The file around a page's data: the sources in page/, and how the data is packed between them. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_SHELL_H
#define TSCPROF_TOOLS_EXPORT_HTML_SHELL_H

#include <stdio.h>

void shell_begin(FILE *stream);

/* The name is one of our own. The bytes are gzipped and in base64, so none can be markup. */
void shell_add_chunk(FILE *stream, const char *name, const char *bytes, size_t count);
void shell_end(FILE *stream);

#endif
