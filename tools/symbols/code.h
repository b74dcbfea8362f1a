/* A binary's functions and their machine code. Addresses are those of link time. */
#ifndef TSCPROF_TOOLS_SYMBOLS_CODE_H
#define TSCPROF_TOOLS_SYMBOLS_CODE_H

#include "symbols/binary.h"
#include <stdbool.h>

struct code_symbol {
	const char *name; /* as linked, without a version; it belongs to the binary */
	uint64_t start;
	uint64_t end;
	bool is_indirect; /* The code is a resolver, which returns the function to use. */
};

typedef ARRAY(struct code_symbol) code_symbol_array;

/* Every name of every function, in no order. */
const code_symbol_array *binary_symbols(const struct binary *binary);

/* The function around an address. In a stripped file it may be known, and have no name. */
bool binary_function_at(const struct binary *binary, uint64_t address,
			struct code_symbol *function);

/* EM_X86_64 or the like. */
unsigned binary_machine(const struct binary *binary);

/* Returns false for an offset that is not loaded. */
bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address);

/* Returns NULL unless the file holds all these bytes. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t bytes);

/* The symbol whose address the loader stores in this GOT slot, or NULL. */
const char *binary_slot_name(struct binary *binary, uint64_t slot);

#endif
