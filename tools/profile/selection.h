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
};

/* A pattern list, or one name just as a report prints it. It must outlive the selection. */
void selection_add(struct selection *selection, const char *expression);
void selection_deinit(struct selection *selection);

bool selection_includes(const struct selection *selection, const char *symbol,
			const char *printed_name, const char *object_path);

#endif
