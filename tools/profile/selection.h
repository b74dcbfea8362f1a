/* The functions that a report was asked for with -e. All zeros selects everything. */
#ifndef TSCPROF_TOOLS_PROFILE_SELECTION_H
#define TSCPROF_TOOLS_PROFILE_SELECTION_H

#include "base/array.h"
#include "shared/select/pattern.h"

struct selection {
	name_array expressions;
	char *text; /* all of them, as one list */
	struct pattern_list list;
	void *storage;
	bool has_sources; /* Some pattern names a source file. */
};

/* A pattern list, or one name just as a report prints it. It must outlive the selection. */
void selection_add(struct selection *selection, const char *expression);
void selection_deinit(struct selection *selection);

bool selection_includes(const struct selection *selection, const char *symbol,
			const char *printed_name, const char *object_path);

/* The same for a function whose link-time address is known, and whose `source` file may be. */
bool selection_includes_code(const struct selection *selection, const char *symbol,
			     const char *printed_name, const char *object_path, uint64_t address,
			     const char *source);

/* For a pattern that names a source file. `source` may be NULL. */
bool selection_matches_source(const struct pattern *pattern, const char *symbol,
			      const char *source);

#endif
