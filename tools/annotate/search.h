/* Finds the code that a user means by a function's name. */
#ifndef TSCPROF_ANNOTATE_SEARCH_H
#define TSCPROF_ANNOTATE_SEARCH_H

#include "annotate/samples.h"

/* One stretch of code that has a symbol or an unwind entry of its own. */
struct body {
	struct sampled_file *file;
	struct code_symbol code;
	const char *asked_as; /* the symbol that led to it: an alias, or an indirect function */
	double weight;
};

typedef ARRAY(struct body) body_array;

/* The file is open. Returns false if no function holds the address. */
bool body_at(struct sampled_file *file, uint64_t address, struct body *body);

/* A symbol's length without the suffixes of clones and of .cold parts. */
size_t code_stem_bytes(const char *symbol);

/* The source name of some code, or its address if it has none. The caller frees it. */
char *code_name(const struct code_symbol *code);

/*
 * `wanted` is a pattern, a name as reports print it, or an address; any may end in @library. Gives
 * at least one body, the hottest first, or fails.
 */
struct error *search_bodies(struct sample_set *set, const char *wanted, body_array *bodies);

#endif
