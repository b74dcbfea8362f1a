/* Reads, mends and frees streams of the mapped trace. Use these only inside a critical section. */
#ifndef TSCPROF_SPACE_STREAM_WALK_H
#define TSCPROF_SPACE_STREAM_WALK_H

#include "space/space.h"

/* Start it with `first_block` alone. The stream's writer may be adding to it. */
struct stream_walk {
	const uint64_t *first_block;
	uint64_t block;
	uint32_t done_bytes;
	uint64_t offset; /* of the record that was returned last */
	bool has_failed; /* The rest could not be mapped. */
};

/* Returns NULL at the end, from where a later call goes on with whatever has been added. */
struct trace_record *stream_walk_next(struct stream_walk *walk);

/* Makes a stream fit to be added to, wherever its last writer was killed. */
void stream_mend(const struct stream *stream);

/* Nothing may lead to it any more. */
void stream_free(uint64_t first_block);

#endif
