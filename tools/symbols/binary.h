/*
 * A program or library on this machine: its functions, machine code and source lines. Addresses are
 * those of link time. One thread only.
 */
#ifndef TSCPROF_TOOLS_SYMBOLS_BINARY_H
#define TSCPROF_TOOLS_SYMBOLS_BINARY_H

#include "base/array.h"
#include "shared/format/trace_format.h"
#include <stdbool.h>

enum binary_state {
	BINARY_FOUND,
	BINARY_MISSING, /* or unreadable, or no ELF file */
	BINARY_REBUILT, /* It is not the file that was recorded. */
};

struct binary;

/*
 * Returns NULL unless it is found. libdw asks a server for debug files if DEBUGINFOD_URLS is set,
 * so a program that must stay off the network unsets that first.
 */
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

/* Appends the functions that were inlined, by their linked names where known. Names may repeat. */
void binary_list_inlined(struct binary *binary, name_array *names);

#endif
