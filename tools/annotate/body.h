/* One stretch of code that has a symbol or an unwind entry of its own, and its names. */
#ifndef TSCPROF_TOOLS_ANNOTATE_BODY_H
#define TSCPROF_TOOLS_ANNOTATE_BODY_H

#include "annotate/samples.h"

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

#endif
