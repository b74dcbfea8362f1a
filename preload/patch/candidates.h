/* The functions of one object that the patterns select, and which of them need a patch. */
#ifndef TSCPROF_PATCH_CANDIDATES_H
#define TSCPROF_PATCH_CANDIDATES_H

#include "elf/symbols.h"
#include "patch/module/module.h"
#include "shared/fold/word_table.h"

struct candidate {
	uint8_t name_rank;
	bool asks_for_patch;
	bool is_exported;
	bool is_called_directly;
	struct wrapper *wrapper; /* from an earlier load of its library, or NULL */
};

/* One for each address, under the best of its selected names. */
struct candidates {
	struct object *object;
	struct patch_target *targets;
	struct candidate *details; /* for each target */
	size_t count;
	size_t capacity;
	size_t wanted_count;
	struct word_table by_address; /* index + 1 */
};

/* Returns false without memory. Names are valid for as long as `symbols` is. */
bool candidates_init(struct candidates *candidates, struct object *object,
		     const struct symbols *symbols);
void candidates_deinit(struct candidates *candidates);

/* Returns NULL if there is none. */
struct patch_target *candidates_at(const struct candidates *candidates, uintptr_t address);

/* False for data, for a .cold fragment, and for the second spelling of a versioned export. */
bool symbol_names_function(const struct object *object, const struct symbol *symbol);

/* Whether it names the second half of a function that the compiler split. */
bool symbol_is_part(const char *name);

#endif
