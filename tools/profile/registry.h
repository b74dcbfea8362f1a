/*
 * The things that calls refer to, merged over every process and trace. Each exists once, so its
 * address identifies it, and lives as long as the registry. In each struct, the members before
 * the blank line are its identity.
 *
 * Any thread may call the functions here.
 */
#ifndef TSCPROF_TOOLS_PROFILE_REGISTRY_H
#define TSCPROF_TOOLS_PROFILE_REGISTRY_H

#include "base/intern.h"
#include "base/map.h"
#include "profile/selection.h"
#include "shared/format/trace_format.h"
#include "symbols/binary.h"
#include <pthread.h>

/* A program or a library. */
struct object {
	const char *path;
	struct trace_file_identity identity;

	const char *name; /* without its directory */
	bool is_executable;
	bool was_opened; /* by registry_binary(), which sets the next two */
	enum binary_state state;
	struct binary *binary;
};

/* Ways in which a call goes untimed. The first ones are those of enum trace_cell_kind. */
enum {
	UNTIMED_UNLOGGED = CELL_LAST_CALL_KIND + 1, /* It had no site or no ring. */
	UNTIMED_KINDS
};

/* What a report calls a function: everything with one source name. */
struct function {
	const char *name;
	uintptr_t is_region;

	uint32_t number;  /* from 1 */
	bool is_selected; /* Some definition of it is. */
	/* These count the whole profile, whatever is selected. */
	uint64_t untimed[UNTIMED_KINDS];
	uint32_t causes; /* enum trace_cause: of those without room, and the unlogged ones */
	/* those of its unfinished calls that were open when their thread ended */
	uint64_t in_flight;
	uint64_t unmatched_ends;
	uint64_t timeless_calls;  /* the unlogged ones, where a window or a timeline leaves them out
				   */
	uint64_t cut_calls;	  /* of which only the direct caller is known */
	uint64_t cut_stack_calls; /* counted only where stacks are wanted */
	bool has_other_values;	  /* Some of its tuples have been summed as one. */
	uint64_t wide_calls;	  /* whose durations are known only to a wide bucket */
};

/* The preload recorded it only because it could not tell it from a namesake. It is never selected.
 */
#define DEFINITION_UNASKED (1U << 31)

/* One body of a function: a clone, or one of several libraries' copies. */
struct definition {
	const char *symbol;	     /* as linked */
	const struct object *object; /* NULL if unknown */
	uint64_t address;	     /* at link time */
	uint32_t flags;		     /* enum trace_definition_flags, and DEFINITION_UNASKED */
	uint32_t value_source;
	const char *value_label; /* of its first value, if it has any; a string of the registry */

	struct function *function;
	bool is_selected;
	uint64_t calls; /* whatever the window is */
};

/* A site as people read it. Every string but `location` may be NULL. */
struct place {
	const char *location; /* file.c:12, or else library+0x1234 */
	const char *caller;
	const char *file;	  /* with its directory */
	const char *inlined_into; /* "outer (file.c:30) < main (file.c:41)" */

	unsigned line;
};

/* One call instruction and what it calls. It may stand for several sites of a trace. */
struct site {
	struct definition *definition;
	const struct object *object; /* that holds the call; NULL for generated code */
	uint64_t address;	     /* the return address, at link time */
	/* For a tail call, the function that jumped. The address is then that of the call to it. */
	const struct definition *jumped_from;

	uint32_t number;	   /* from 1 */
	const struct place *place; /* See registry_place(). */
};

/*
 * A chain of open calls, and so a node of the call tree. NULL is the empty chain. A function that
 * is already on the chain makes a recursive step, which takes the place of a recursive last step.
 */
struct path {
	const struct path *parent;
	const struct function *function;
	uintptr_t is_recursive;

	uint32_t number; /* from 1, and above its parent's */
	uint32_t depth;	 /* 1 for an outermost call */
};

/* What a process learnt of a name that a pattern selects: see struct trace_finding. */
struct finding {
	const char *pattern; /* NULL for the default selection */
	const char *symbol;
	const char *detail;
	const struct object *object;
	uint32_t status; /* enum trace_finding_status */
	uint32_t distance;
};

#define REGISTRY_MAX_EVENTS 32

struct registry {
	pthread_mutex_t lock;
	uint32_t serial; /* counts the registries that this process has made */
	const struct selection *selection;
	struct intern_table strings;
	struct intern_table objects;
	struct intern_table functions;
	struct intern_table definitions;
	struct intern_table sites;
	struct intern_table places;
	struct intern_table paths;
	struct intern_table findings;
	struct intern_table pattern_sets;
	struct intern_table values;	     /* see value.h */
	struct intern_table stack_addresses; /* For these four, see stack.h. */
	struct intern_table stacks;
	struct intern_table stack_frames;
	struct intern_table callers;
	struct map demangled;	      /* by the address of a binary's symbol */
	struct definition cut_marker; /* It has no function until a path is cut. */
	/* The counted events that have readings in some trace. */
	const char *events[REGISTRY_MAX_EVENTS];
	size_t event_count;
};

/* The patterns that a run was given. */
struct pattern_set {
	const char *text;
	uintptr_t is_old; /* Up to version 2, runs knew neither details nor aliases. */

	bool has_details;
	struct pattern_list list;
	void *storage;
	const char **typed; /* each pattern's text, as a string of the registry */
};

void registry_init(struct registry *registry, const struct selection *selection);
void registry_deinit(struct registry *registry);

/* Each of these takes an identity whose strings may be anywhere. */
const struct object *registry_object(struct registry *registry, struct object identity);
struct definition *registry_definition(struct registry *registry, struct definition identity);
const struct site *registry_site(struct registry *registry, struct site identity);
void registry_add_finding(struct registry *registry, struct finding finding);
const struct pattern_set *registry_pattern_set(struct registry *registry, const char *text,
					       bool is_old);
const char *registry_string(struct registry *registry, const char *string);

/* Whether the run's patterns, once their details count, leave this function out. */
bool pattern_set_leaves_out(const struct pattern_set *set, const char *symbol,
			    const struct object *object);

/* It may open the function's binary, as registry_binary() does. */
bool definition_is_in(const struct definition *definition, const struct selection *selection);

/* The path that a call to `function` opens, when `parent` is open. */
const struct path *registry_path(struct registry *registry, const struct path *parent,
				 const struct function *function, bool is_recursive);

/* The path that stands for the unknown outer calls of all cut paths. */
const struct path *registry_cut_path(struct registry *registry);

/* Returns the event's index in `events`, or -1 if there are too many. */
int registry_event(struct registry *registry, const char *name);

/* These two open binaries and debug files, which nothing else does. */
const struct place *registry_place(struct registry *registry, const struct site *site);
/* Returns NULL if the file is missing or was rebuilt. Only while no other thread is at work. */
struct binary *registry_binary(const struct object *object);

/* file.c:12 if the frame is known that well, or else library+0x1234. The caller frees it. */
char *place_location(const struct object *object, uint64_t address,
		     const struct source_frame *frame);
/* Under the lock, makes a string of the registry from one of the heap, or NULL, and frees that. */
const char *place_keep(struct registry *registry, char *string);

static inline void registry_unlock(struct registry **registry)
{
	pthread_mutex_unlock(&(*registry)->lock);
}

/* Holds the lock until the end of the block. */
#define REGISTRY_LOCK(registry)                            \
	CLEANUP(registry_unlock)                           \
	__attribute__((unused)) struct registry *locked_ = \
		(pthread_mutex_lock(&(registry)->lock), (registry))

#endif
