/* Decides whether a file is a trace that this version can read. */
#ifndef TSCPROF_TOOLS_TRACE_HEADER_H
#define TSCPROF_TOOLS_TRACE_HEADER_H

#include "trace/file.h"

/* Makes a string of a fixed array of untrusted characters. */
#define END_STRING(chars) ((chars)[sizeof(chars) - 1] = '\0')

/* Close the file even after a failure. */
struct error *header_open(const char *path, struct trace_file *file, struct trace_header *header);

/*
 * Like header_open(), for the trace that had this name when the command line was entered. With
 * LD_PRELOAD exported, the `head` of `tscreport | head` begins a run of its own, and moves the
 * trace that was meant to NAME.old just as we open it.
 */
struct error *header_open_as_meant(const char *path, struct trace_file *file,
				   struct trace_header *header);

/* The second half of header_open(). The path only names the file in an error. */
struct error *header_read(const char *path, const struct trace_file *file,
			  struct trace_header *header);

#endif
