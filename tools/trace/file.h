/*
 * The only way to a trace's bytes. They are copied with pread() and never mapped: a writer may
 * change or trim a live file at any moment, and a copy stays as it was when it was checked.
 */
#ifndef TSCPROF_TOOLS_TRACE_FILE_H
#define TSCPROF_TOOLS_TRACE_FILE_H

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "shared/format/stream.h"

/* What could not be believed. Reading goes on around it. */
struct trace_damage {
	uint64_t count;
	uint64_t first_offset;
	const char *first_part; /* a static noun, such as "catalog" */
};

struct trace_file {
	int descriptor;
	const struct store *store; /* read in place of the descriptor, for a fold of our own */
	uint64_t base; /* where a gathered annex begins in the descriptor's file, or 0 */
	uint64_t bytes;
	struct trace_damage damage;
	ARRAY(struct trace_undo) undo; /* The file is read as if these had been written back. */

	/* No two parts of a sound trace overlap, which bounds the work that any file can cause. */
	struct map claimed_offsets;
	uint64_t claimed_bytes;
	unsigned attempt; /* below TRACE_FILE_ATTEMPTS; each may claim the same parts afresh */
};

/* Offsets leave three bits free. */
#define TRACE_FILE_ATTEMPTS 8

struct error *trace_file_open(const char *path, struct trace_file *file);
/* Treats a part of another file as a file. Fails unless that holds all of it. */
bool trace_file_open_inside(struct trace_file *outer, struct trace_text part,
			    struct trace_file *file);
struct trace_file trace_file_over_store(const struct store *store);
void trace_file_close(struct trace_file *file);
#define AUTO_TRACE_FILE CLEANUP(trace_file_close)

/* A path that opens this very file again, whatever has become of its name. The caller frees it. */
char *trace_file_descriptor_path(int descriptor);

/* Returns how many bytes there were. */
size_t trace_file_read_some(const struct trace_file *file, uint64_t offset, void *buffer,
			    size_t bytes);

static inline bool trace_file_read(const struct trace_file *file, uint64_t offset, void *buffer,
				   size_t bytes)
{
	return trace_file_read_some(file, offset, buffer, bytes) == bytes;
}

/* Returns 0 outside the file. */
static inline uint64_t trace_file_word(const struct trace_file *file, uint64_t offset)
{
	uint64_t word = 0;

	trace_file_read_some(file, offset, &word, sizeof(word));
	return word;
}

/*
 * Asks to treat these bytes as one part of the trace, and cuts `bytes` to what the file holds.
 * Fails for a part that was claimed before, is misaligned or lies outside the file.
 */
bool trace_file_claim(struct trace_file *file, uint64_t offset, uint64_t *bytes);

/* Claims and reads a whole part, or records that it is damaged. */
bool trace_file_read_part(struct trace_file *file, const char *part, uint64_t offset, void *buffer,
			  size_t bytes);

/* Returns a copy with a NUL after it, which is empty if the text is absent or damaged. */
char *trace_file_read_text(struct trace_file *file, struct trace_text text, size_t *bytes);

/* Writes back the entry's words, as far as they lie in this copy of the bytes at `offset`. */
void undo_in_copy(const struct trace_undo *undo, uint64_t offset, void *copy, size_t bytes);

/* Returns false, for a caller that gives up. */
bool trace_file_damaged(struct trace_file *file, const char *part, uint64_t offset);

/* Forgets the claims, so that the file can be walked again. */
void trace_file_rewind(struct trace_file *file);

#endif
