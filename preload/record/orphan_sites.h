/* Reads back from the trace what a dead process knew of its sites. */
#ifndef TSCPROF_RECORD_ORPHAN_SITES_H
#define TSCPROF_RECORD_ORPHAN_SITES_H

#include "arch/layout.h"
#include "shared/fold/fold.h"

/* Only the part in use is ever paged in. */
struct orphan_sites {
	bool has_migrants;
	const struct trace_site *sites[TRACE_MAX_SITES];
	uint8_t definition_flags[MAX_WRAPPERS + 1];
};

/* `sites` starts zeroed. Returns false if the trace could not be mapped. */
bool orphan_sites_read(struct orphan_sites *sites, uint64_t process);
struct fold_site orphan_sites_describe(const struct orphan_sites *sites, uint32_t number);

/* Steps through a stream of the mapped trace. Start it with `block` alone. */
struct record_walk {
	uint64_t block;
	uint32_t done_bytes;
	const struct trace_record *record;
};

/* Starts at the record with this offset, in a stream that nobody is writing. */
struct record_walk record_walk_from(uint64_t first_block, uint64_t record);

/* At the stream's end `block` is 0. If it is not, the rest could not be mapped. */
bool record_walk_next(struct record_walk *walk);

#endif
