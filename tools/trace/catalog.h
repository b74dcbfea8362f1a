/* One process record, and the objects, functions and sites that its numbers stand for. */
#ifndef TSCPROF_TOOLS_TRACE_CATALOG_H
#define TSCPROF_TOOLS_TRACE_CATALOG_H

#include "base/map.h"
#include "trace/records.h"

typedef ARRAY(struct trace_record *) catalog_record_array;

/* Records of one kind. Those up to `inherited` are in an ancestor's list. */
struct catalog_list {
	uint32_t inherited;
	const struct catalog_list *ancestor;
	catalog_record_array own;
};

struct catalog {
	uint64_t key; /* The reference to its record, plus its file's `key_base`. */
	size_t index; /* in the trace's array */
	struct trace_process process;
	char *command; /* its words, joined by spaces */
	bool is_running;

	struct catalog_list objects;
	struct catalog_list definitions;
	struct catalog_list sites;
	struct catalog_list stacks;
	/* Sites that have a number from an earlier attach, and the nearest ancestor with any. */
	catalog_record_array revived_sites;
	struct map revived_by_number;
	const struct catalog *reviving_ancestor;
	ARRAY(const struct trace_finding *) findings;
	ARRAY(const struct trace_launch *) launches;
	ARRAY(const struct trace_unrecorded *) unrecorded;
	extent_array blocks;
};

/* A copy, with zeros for what the trace's version lacks. Claims nothing. */
bool process_read(const struct trace_file *file, const struct trace_header *header, uint64_t offset,
		  struct trace_process *process);

struct catalog *catalog_create(uint64_t reference, const struct trace_process *process);
/* `parent` is the catalog of the process that it was forked from, or NULL. */
void catalog_read(struct catalog *catalog, struct trace_file *file, const struct catalog *parent);
void catalog_destroy(struct catalog *catalog);

/* Returns NULL for a number that names nothing, as the next four do. */
struct trace_record *catalog_find(const struct catalog_list *list, uint64_t number);

static inline const struct trace_object *catalog_object(const struct catalog *catalog,
							uint64_t number)
{
	return (const struct trace_object *)catalog_find(&catalog->objects, number);
}

static inline const struct trace_definition *catalog_definition(const struct catalog *catalog,
								uint64_t number)
{
	return (const struct trace_definition *)catalog_find(&catalog->definitions, number);
}

struct trace_site *catalog_site(const struct catalog *catalog, uint64_t number);

static inline const struct trace_stack *catalog_stack(const struct catalog *catalog,
						      uint64_t number)
{
	return (const struct trace_stack *)catalog_find(&catalog->stacks, number);
}

#endif
