/* A function's instructions and basic blocks, with their samples. */
#ifndef TSCPROF_TOOLS_ANNOTATE_LISTING_H
#define TSCPROF_TOOLS_ANNOTATE_LISTING_H

#include "annotate/body.h"
#include "annotate/decoder.h"

enum patching {
	PATCHING_NONE,
	PATCHING_JUMP,	/* The jump to the profiler stood here, and any samples are the jump's. */
	PATCHING_MOVED, /* It may have run from a copy. */
};

struct instruction {
	struct decoded decoded;
	char *assembly; /* with names for addresses */
	struct source_frame source;
	struct sample_sum samples;
	uint32_t block; /* an index */
	enum patching patching;
};

struct block {
	size_t first; /* its instructions, by index */
	size_t end;
	const struct code_symbol *begins_part; /* or NULL */
	uint64_t loop_bytes; /* if it is the top of a loop: up to the last branch back; else 0 */
	struct sample_sum samples;
	struct sample_sum loop_samples; /* in those bytes */
};

struct listing {
	const struct sample_set *set;
	struct body body;
	char *name;
	/* The body, its clones and their .cold parts, by address. */
	code_symbol_array parts;
	ARRAY(struct instruction) instructions; /* likewise */
	ARRAY(struct block) blocks;
	struct sample_sum samples;
	bool has_source;
	bool is_patched;
};

/* Deinit it even after a failure. */
struct error *listing_init(struct listing *listing, const struct sample_set *set,
			   const struct body *body);
void listing_deinit(struct listing *listing);

#define AUTO_LISTING CLEANUP(listing_deinit)

/* The instruction that starts at an address, or NULL. */
struct instruction *listing_find(const struct listing *listing, uint64_t address);

#endif
