/* Which file lies behind each address at which a process has code. All zeros is empty. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_ADDRESS_SPACE_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_ADDRESS_SPACE_H

#include "base/array.h"
#include <stdint.h>

struct mapped_file;

struct code_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;	  /* of `start` */
	struct mapped_file *file; /* NULL for generated code */
};

struct address_space {
	ARRAY(struct code_mapping) mappings; /* of files alone, in order, without overlaps */
};

/* It replaces whatever it overlaps. */
void address_space_map(struct address_space *space, struct code_mapping mapping);

/* Returns NULL outside any file. */
const struct code_mapping *address_space_find(const struct address_space *space, uint64_t address);

/* The last mapping that ends at or before the address, or NULL. */
const struct code_mapping *address_space_below(const struct address_space *space, uint64_t address);

#endif
