/* Machine code as text and control flow, for the CPU of a trace, whatever CPU reads it. */
#ifndef TSCPROF_TOOLS_ANNOTATE_DECODER_H
#define TSCPROF_TOOLS_ANNOTATE_DECODER_H

#include "base/array.h"
#include "base/error.h"
#include "symbols/binary.h"

enum flow {
	FLOW_ON,
	FLOW_CALL,
	FLOW_BRANCH, /* conditional */
	FLOW_JUMP,
	FLOW_RETURN,
	FLOW_TRAP,
};

struct decoded {
	uint64_t address;
	uint64_t target;    /* of a direct branch or call; else 0 */
	uint64_t reference; /* any other address that it names; else 0 */
	uint32_t operation; /* the decoder's own number for the mnemonic */
	enum flow flow;
	uint8_t bytes;
	bool is_padding;
	bool is_landing_pad;
	bool may_fuse;	/* with a conditional branch that follows */
	char text[128]; /* Addresses read 0x1a2b. */
};

typedef ARRAY(struct decoded) decoded_array;

struct decoder {
	const char *library;
	/* Appends instructions that cover all the bytes, valid or not. NULL without the library. */
	struct error *(*decode)(const uint8_t *code, size_t bytes, uint64_t address,
				decoded_array *instructions);
	unsigned patch_bytes; /* the most that the jump to a timing stub overwrites */
};

extern const struct decoder decoder_x86_64;
extern const struct decoder decoder_aarch64;

/* Returns NULL for a CPU that has none. */
const struct decoder *decoder_for(unsigned machine);

/* Fails unless the binary is for this CPU, and holds the code. */
struct error *decode_range(const struct binary *binary, unsigned machine, uint64_t start,
			   uint64_t end, decoded_array *instructions);

#endif
