/* Shortens a C++ or Rust name by leaving out what says least. */
#ifndef TSCPROF_TOOLS_SYMBOLS_ABBREVIATE_H
#define TSCPROF_TOOLS_SYMBOLS_ABBREVIATE_H

enum abbreviation {
	WITHOUT_TEMPLATE_ARGUMENTS, /* std::vector<…>::at(unsigned long) */
	WITHOUT_ANY_ARGUMENTS,	    /* std::vector<…>::at(…) */
	ABBREVIATION_COUNT
};

/* Any bytes are safe. The caller frees the result. */
char *abbreviate(const char *name, enum abbreviation level);

/* The same, without even the brackets of its parameters: std::vector<…>::at */
char *abbreviate_to_name(const char *name);

#endif
