/*
 * A program or library on this machine: its functions, machine code and source lines. Addresses are
 * those of link time. One thread only.
 */
#ifndef TSCPROF_TOOLS_SYMBOLS_BINARY_H
#define TSCPROF_TOOLS_SYMBOLS_BINARY_H

#include "base/array.h"
#include "base/error.h"
#include "shared/format/trace_format.h"
#include <stdbool.h>

enum binary_state {
	BINARY_FOUND,
	BINARY_MISSING, /* or unreadable, or no ELF file */
	BINARY_REBUILT, /* It is not the file that was recorded. */
};

struct binary;

/*
 * libdw fetches missing debug files from the servers in DEBUGINFOD_URLS. So a program calls one of
 * these before it opens any binary: the first removes that variable, and the second fails with the
 * reason if nothing could be fetched.
 */
void binary_forbid_fetching(void);
struct error *binary_check_fetching(void);

/*
 * Returns NULL unless it is found, at the path or among the mapped files. Without an identity, any
 * file of that name will do.
 */
struct binary *binary_open(const char *path, const struct trace_file_identity *identity,
			   enum binary_state *state);
void binary_close(struct binary *binary);

/* As the preload works it out. */
const struct trace_file_identity *binary_identity(const struct binary *binary);

/* Whether a file keeps the names of its own functions in .gnu_debugdata. This reads little of it.
 */
bool binary_file_has_mini_debug_info(const char *path);

/* Whether more than its exports have names. */
bool binary_has_symbol_table(const struct binary *binary);

/* Whether it has any, even if that cannot be read. */
bool binary_has_debug_info(struct binary *binary);

/*
 * Why some of the debug information that was wanted so far could not be read, or NULL. The words
 * follow the file's name, and belong to the binary.
 */
const char *binary_debug_fault(const struct binary *binary);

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

/* The whole path, as compiled, of the file that defines the function that starts here, or NULL. */
const char *binary_source_of(struct binary *binary, uint64_t start);

struct code_symbol {
	const char *name; /* as linked, without a version; it belongs to the binary */
	uint64_t start;
	uint64_t end;
	bool is_indirect; /* The code is a resolver, which returns the function to use. */
	bool is_exported;
	uint8_t other; /* st_other */
};

/* The length of a symbol without `.cold`, which marks a function's rarely used part. */
size_t code_bytes_before_cold(const char *symbol);

static inline bool code_symbol_is_cold(const struct code_symbol *symbol)
{
	return symbol->name[code_bytes_before_cold(symbol->name)];
}

typedef ARRAY(struct code_symbol) code_symbol_array;

/* Every name of every function, in no order. */
const code_symbol_array *binary_symbols(const struct binary *binary);

/* The function around an address. In a stripped file it may be known, and have no name. */
bool binary_function_at(const struct binary *binary, uint64_t address,
			struct code_symbol *function);

/* Where a function with this symbol, or a clone of it, starts; 0 if there is none. */
uint64_t binary_start_of(struct binary *binary, const char *symbol);

/* The named function or variable around an address. */
bool binary_symbol_at(const struct binary *binary, uint64_t address, struct code_symbol *symbol);

/* EM_X86_64 or the like. */
unsigned binary_machine(const struct binary *binary);

/* Returns false for an offset that is not loaded. */
bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address);

/* Returns NULL unless the file holds all these bytes. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t bytes);

/* The symbol whose address the loader stores in this GOT slot, or NULL. */
const char *binary_slot_name(struct binary *binary, uint64_t slot);

/* Appends the symbols that its relocations name. Names may repeat. */
void binary_list_imports(struct binary *binary, name_array *names);

/*
 * Appends the functions that were inlined, by their linked names. A C++ function that has none gets
 * one without parameters. Names may repeat.
 */
void binary_list_inlined(struct binary *binary, name_array *names);

#endif
