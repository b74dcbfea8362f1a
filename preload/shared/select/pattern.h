/* The language of TSCPROF_SYMBOLS and `tscreport -e`. Safe from any thread or signal handler. */
#ifndef TSCPROF_SHARED_SELECT_PATTERN_H
#define TSCPROF_SHARED_SELECT_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the setting `all` adds to the list. It matches as `*` does, and also asks for patches. */
#define PATTERN_ALL "**"

/*
 * Begins a member: one symbol, as linked, that the launcher has looked up for the pattern before
 * it. The members of a source file are its functions, and an empty one says that it has none. Those
 * of a pattern with details are the namesakes that need not be recorded.
 */
#define PATTERN_MEMBER "="

/* Points into the list's text, which must outlive it. No part ends in a NUL. */
struct pattern {
	const char *text; /* as typed */
	size_t text_bytes;
	const char *name; /* without `!` and `@library` */
	size_t name_bytes;
	const char *library; /* NULL if none was named */
	size_t library_bytes;
	bool excludes;
	bool is_glob;	  /* The name has a wildcard. */
	bool is_all;	  /* It is PATTERN_ALL. */
	bool is_source;	  /* `library` names a source file, so only members can match. */
	bool has_details; /* It has parameters or template arguments, and means one namesake. */
	bool has_members; /* They follow it in the list. */
	uint64_t address; /* at link time, if the name is one; else 0 */
	const char *signature; /* `name`, without any quoting that hides its details */
	size_t signature_bytes;
	const struct pattern *owner; /* It is the pattern itself, unless that is a member. */

	/* The rest is the matcher's own. */
	bool is_everything;
	bool has_quoting;
	const char *plain; /* the name as plain_name.h has it */
	size_t plain_bytes;
	const struct pattern *next; /* in its chain of a pattern_index, in the order typed */
};

static inline bool pattern_takes_members(const struct pattern *pattern)
{
	return pattern->is_source || pattern->has_details;
}

/* Finds the few patterns that may match a name. */
struct pattern_index {
	bool initials[UINT8_MAX + 1]; /* Some pattern may match a name that begins so. */
	const struct pattern *globs;
	const struct pattern **buckets; /* of the exact names, by hash */
	size_t bucket_count;
	size_t exact_count;
};

static inline bool pattern_index_is_empty(const struct pattern_index *index)
{
	return !index->globs && !index->exact_count;
}

struct pattern_list {
	struct pattern *patterns; /* in the order typed, which gives each its index */
	size_t count;
	bool selects; /* At least one pattern is not an exclusion. */
	bool has_addresses;
	bool ignores_aliases; /* as runs did up to version 2 */
	/*
	 * Whether a symbol has the details of a pattern whose plain name it has. The preload cannot
	 * tell, and leaves this NULL. It then records every namesake that is not a member.
	 */
	bool (*has_details_of)(const struct pattern *pattern, const char *symbol);
	struct pattern_index selections;
	struct pattern_index exclusions;
};

/* The storage, aligned to 8 bytes and zeroed, that this text's list needs. */
size_t pattern_list_bytes(const char *text);
void pattern_list_init(struct pattern_list *list, const char *text, void *storage);

/*
 * `symbol` is a name as linked: C++ and Rust names are mangled, and a compiler's clone suffix is
 * ignored. `object_path` names the defining object; NULL means "not known yet", with which any
 * `@library` may select and none excludes. pattern_matches() ignores details and members.
 */
bool pattern_matches(const struct pattern *pattern, const char *symbol, const char *object_path);
bool pattern_matches_object(const struct pattern *pattern, const char *object_path);
bool pattern_list_excludes(const struct pattern_list *list, const char *symbol,
			   const char *object_path);
/* Whether it would be excluded in some object. */
bool pattern_list_may_exclude(const struct pattern_list *list, const char *symbol);
/* Whether an exclusion names this very link-time address. */
bool pattern_list_excludes_address(const struct pattern_list *list, uint64_t address,
				   const char *object_path);

/*
 * Returns the first pattern after `previous` (NULL to begin) that selects the symbol, or NULL.
 * An exclusion wins wherever it stands. This runs for each relocation of each object.
 */
const struct pattern *pattern_list_next_match(const struct pattern_list *list,
					      const struct pattern *previous, const char *symbol,
					      const char *object_path);

/* Whether the pattern asks for the own functions of this object, and so for patches. */
bool pattern_asks_for_patch(const struct pattern *pattern, const char *object_path,
			    bool is_executable);

/* The C runtime calls these, not the program, so the default selection leaves them out. */
bool pattern_is_start_up_plumbing(const char *symbol);

/* The symbol's length without a compiler's clone suffixes, such as .constprop.0 or .llvm.123. */
size_t pattern_symbol_bytes(const char *symbol);

#define PATTERN_FAR UINT32_MAX

/* Ranks what an exact pattern may have meant: 0 for its very name, PATTERN_FAR if no slip fits. */
uint32_t pattern_distance(const struct pattern *pattern, const char *symbol);

#endif
