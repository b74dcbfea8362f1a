/* One run, process or thread, to which a page can be narrowed. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_SCOPE_H
#define TSCPROF_TOOLS_EXPORT_HTML_SCOPE_H

#include "export/html/reading.h"

/* The same in every profile of the same traces. Each counts from 1, and 0 means all. */
struct scope_id {
	uint32_t run;
	uint32_t process;
	uint32_t thread; /* among its run's */
};

typedef ARRAY(const struct tree_node *) node_array;

struct scope {
	struct scope_id id;

	/* These are of the main profile. The last two may be NULL. */
	const struct run *run;
	const struct process *process;
	const struct thread *thread;
	node_array roots;
	uint64_t calls;
	uint32_t part_count; /* the scopes that it divides into */
	ARRAY(const struct row *) rows[ASPECT_COUNT];
};

typedef ARRAY(struct scope *) scope_array;

struct scopes {
	struct reading reading;
	struct intern_table all;
	scope_array distinct; /* those that are less than the scope around them, in order */
	struct row_table divided_rows[ASPECT_COUNT];
};

/* Start with all zeros. A run of one thread has none. */
struct error *scopes_load(struct scopes *scopes, const struct reading *whole);
void scopes_deinit(struct scopes *scopes);

/* From now on, the rows of the reading's profiles are those of this scope's calls. */
void scopes_enter(struct scopes *scopes, const struct scope *scope);

/* Of a thread of the main profile. */
bool scope_holds(const struct scope *scope, const struct thread *thread);

/* For an address: r1, r1p2, r1p2t3 */
struct words scope_key(const struct scope *scope);
/* rank, trace, process or thread */
const char *scope_kind(const struct scope *scope);
/* The caller frees it. */
char *scope_name(const struct scopes *scopes, const struct scope *scope);

#endif
