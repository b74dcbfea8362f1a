/* A program or library on this machine, for turning its addresses into source. One thread only. */
#ifndef TSCPROF_TOOLS_SYMBOLS_BINARY_H
#define TSCPROF_TOOLS_SYMBOLS_BINARY_H

#include "base/array.h"
#include "shared/format/trace_format.h"

enum binary_state {
	BINARY_FOUND,
	BINARY_MISSING, /* or unreadable, or no ELF file */
	BINARY_REBUILT, /* It is not the file that was recorded. */
};

struct binary;

/* Returns NULL unless it is found. Debug files come from this machine, never from a network. */
struct binary *binary_open(const char *path, const struct trace_file_identity *identity,
			   enum binary_state *state);
void binary_close(struct binary *binary);

/* The strings belong to the binary. Either may be NULL. */
struct source_frame {
	const char *function; /* as linked, where that is known */
	const char *file;
	unsigned line;
};

typedef ARRAY(struct source_frame) source_frame_array;

/*
 * Appends the function that holds this link-time address and then, if that was inlined, each one
 * around it. There is always at least one frame.
 */
void binary_locate(struct binary *binary, uint64_t address, source_frame_array *frames);

/* Only the innermost file and line, which is much quicker. */
struct source_frame binary_line(struct binary *binary, uint64_t address);

#endif
