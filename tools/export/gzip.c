#include "export/gzip.h"
#include <zlib.h>

/* The fastest level already makes a timeline ten times smaller. */
#define FASTEST_WRITING "wb1"

static ssize_t write_bytes(void *file, const char *bytes, size_t count)
{
	return (ssize_t)gzfwrite(bytes, 1, count, file);
}

static int close_file(void *file)
{
	return gzclose(file) == Z_OK ? 0 : EOF;
}

FILE *gzip_stream(int descriptor)
{
	cookie_io_functions_t functions = { .write = write_bytes, .close = close_file };
	gzFile file = gzdopen(descriptor, FASTEST_WRITING);

	return file ? fopencookie(file, "w", functions) : NULL;
}
