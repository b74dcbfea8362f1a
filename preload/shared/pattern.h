/* The language of TSCPROF_SYMBOLS and `tscreport -e`. Safe from any thread or signal handler. */
#ifndef TSCPROF_PATTERN_H
#define TSCPROF_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Points into the list's text, which must outlive it. No part ends in a NUL. */
struct pattern {
	const char *text; /* as typed */
	size_t text_bytes;
	const char *name; /* without `!` and `@library` */
	size_t name_bytes;
	const char *library; /* NULL if none was named */
	size_t library_bytes;
	bool excludes;
	bool is_glob; /* The name has a wildcard. */
};

struct pattern_list {
	struct pattern *patterns; /* in the order typed, which gives each its index */
	size_t count;
	bool selects; /* At least one pattern is not an exclusion. */
		      /* What pattern_list_init() works out to make matching quick goes here. */
};

/* The storage, aligned to 8 bytes and zeroed, that this text's list needs. */
size_t pattern_list_bytes(const char *text);
void pattern_list_init(struct pattern_list *list, const char *text, void *storage);

/*
 * `symbol` is a name as linked: C++ and Rust names are mangled, and a compiler's clone suffix is
 * ignored. `object_path` names the defining object; NULL means "not known yet", with which any
 * `@library` may select and none excludes.
 */
bool pattern_matches(const struct pattern *pattern, const char *symbol, const char *object_path);
bool pattern_matches_object(const struct pattern *pattern, const char *object_path);
bool pattern_list_excludes(const struct pattern_list *list, const char *symbol,
			   const char *object_path);

/*
 * Returns the first pattern after `previous` (NULL to begin) that selects the symbol, or NULL.
 * An exclusion wins wherever it stands. This runs for each relocation of each object.
 */
const struct pattern *pattern_list_next_match(const struct pattern_list *list,
					      const struct pattern *previous, const char *symbol,
					      const char *object_path);

#define PATTERN_FAR UINT32_MAX

/* Edits from an exact pattern to the symbol, or PATTERN_FAR if no typing slip explains them. */
uint32_t pattern_distance(const struct pattern *pattern, const char *symbol);

#endif
