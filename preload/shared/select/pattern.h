/* The language of TSCPROF_SYMBOLS and `tscreport -e`. Safe from any thread or signal handler. */
#ifndef TSCPROF_SHARED_SELECT_PATTERN_H
#define TSCPROF_SHARED_SELECT_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the setting `all` adds to the list. It matches as `*` does, and also asks for patches. */
#define PATTERN_ALL "**"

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
	bool is_all;  /* It is PATTERN_ALL. */

	/* The rest is the matcher's own. */
	bool is_everything;
	const char *plain; /* the name as plain_name.h has it */
	size_t plain_bytes;
	const struct pattern *next; /* in its chain of a pattern_index, in the order typed */
};

/* Finds the few patterns that may match a name. */
struct pattern_index {
	bool initials[UINT8_MAX + 1]; /* Some pattern may match a name that begins so. */
	const struct pattern *globs;
	const struct pattern **buckets; /* of the exact names, by hash */
	size_t bucket_count;
	size_t exact_count;
};

struct pattern_list {
	struct pattern *patterns; /* in the order typed, which gives each its index */
	size_t count;
	bool selects; /* At least one pattern is not an exclusion. */
	struct pattern_index selections;
	struct pattern_index exclusions;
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

/* The symbol's length without a compiler's clone suffixes, such as .constprop.0 or .llvm.123. */
size_t pattern_symbol_bytes(const char *symbol);

#define PATTERN_FAR UINT32_MAX

/* Ranks what an exact pattern may have meant: 0 for its very name, PATTERN_FAR if no slip fits. */
uint32_t pattern_distance(const struct pattern *pattern, const char *symbol);

#endif
