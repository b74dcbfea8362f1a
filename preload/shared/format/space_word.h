/*
 * The two words of a mapped header through which all writers of a trace share its room: `space`,
 * and the lock under which the file changes size.
 */
#ifndef TSCPROF_SHARED_FORMAT_SPACE_WORD_H
#define TSCPROF_SHARED_FORMAT_SPACE_WORD_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

#define SPACE_MAX_FILE_BYTES ((uint64_t)UINT32_MAX * TRACE_SPACE_UNIT_BYTES)

/* A holder of the lock needs microseconds, unless it is stopped or killed. */
#define RESIZING_WAIT_NS (100 * 1000)
#define RESIZING_WAITS 10000

/* Set in a holder whose pid means nothing in the namespace where the run began. */
#define RESIZING_FOREIGN_PID (1U << 31)

static inline uint64_t space_word(uint64_t file_bytes, uint64_t used_bytes)
{
	return file_bytes / TRACE_SPACE_UNIT_BYTES << 32 | used_bytes / TRACE_SPACE_UNIT_BYTES;
}

static inline uint64_t space_word_used(uint64_t word)
{
	return (uint32_t)word * (uint64_t)TRACE_SPACE_UNIT_BYTES;
}

static inline uint64_t space_word_file(uint64_t word)
{
	return (word >> 32) * TRACE_SPACE_UNIT_BYTES;
}

static inline uint64_t space_whole_units(uint64_t bytes)
{
	return (bytes + TRACE_SPACE_UNIT_BYTES - 1) / TRACE_SPACE_UNIT_BYTES *
	       TRACE_SPACE_UNIT_BYTES;
}

static inline uint64_t space_word_load(const struct trace_header *header)
{
	return __atomic_load_n(&header->space, __ATOMIC_ACQUIRE);
}

static inline bool space_word_replace(struct trace_header *header, uint64_t old, uint64_t new)
{
	return __atomic_compare_exchange_n(&header->space, &old, new, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

/* For the holder of the lock, once the file has this size. */
static inline void space_word_note_growth(struct trace_header *header, uint64_t file_bytes)
{
	uint64_t word;

	do
		word = space_word_load(header);
	while (!space_word_replace(header, word, space_word(file_bytes, space_word_used(word))));
}

/* Only a dead holder is robbed: a stopped one would wake up and shrink the file under others. */
static inline bool resizing_try(struct trace_header *header, uint32_t own,
				bool (*pid_is_free)(uint32_t pid))
{
	uint32_t holder = __atomic_load_n(&header->resizing_pid, __ATOMIC_RELAXED);
	/* A process lets one thread at a time in, so its own pid there is from before an exec. */
	bool is_free = !holder || (!((holder | own) & RESIZING_FOREIGN_PID) &&
				   (holder == own || pid_is_free(holder)));

	return is_free && __atomic_compare_exchange_n(&header->resizing_pid, &holder, own, false,
						      __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static inline void resizing_end(struct trace_header *header)
{
	__atomic_store_n(&header->resizing_pid, 0, __ATOMIC_RELEASE);
}

#endif
