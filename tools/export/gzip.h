#ifndef TSCPROF_TOOLS_EXPORT_GZIP_H
#define TSCPROF_TOOLS_EXPORT_GZIP_H

#include <stdio.h>

/* A stream that compresses into the descriptor, and closes it. NULL if there is no memory. */
FILE *gzip_stream(int descriptor);

#endif
