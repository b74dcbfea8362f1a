/*
 * A call's real callers. A stack is what was recorded, and costs little. Its callers are what
 * people read, and are worked out from the files on this machine only when they are wanted. Like
 * all things of the registry, each exists once. Any thread may call the functions here.
 */
#ifndef TSCPROF_TOOLS_PROFILE_STACK_H
#define TSCPROF_TOOLS_PROFILE_STACK_H

#include "profile/registry.h"
#include "table/table.h"

/* These stand in the place of a function. */
#define LABEL_CUT "(callers cut)"
#define LABEL_SIGNAL "(signal)"
#define LABEL_GENERATED "(generated code)"

/* A return address, or a frame that has only a name. */
struct stack_address {
	const struct object *object; /* NULL if it has a label */
	uint64_t address;	     /* at link time */
	const char *label;	     /* a string of the registry */

	ARRAY(const struct stack_frame *) frames; /* innermost first, once they are known */
};

struct stack {
	const struct stack *outer; /* NULL at the outermost */
	struct stack_address *at;

	bool is_cut;
	const struct caller *callers; /* See stack_callers(). */
};

/* A line of a backtrace. */
struct stack_frame {
	const char *function;	     /* library+0x1230 for one without a name */
	const char *location;	     /* file.c:12, or else library+0x1234; NULL with no object */
	const char *file;	     /* with its directory; may be NULL */
	const struct object *object; /* may be NULL */
	uint32_t line;
	uint32_t is_inlined; /* into the next frame outwards */

	bool is_runtime; /* It is part of the C or C++ library, or of a system header. */
};

/* A frame, and all those further out. */
struct caller {
	const struct caller *outer;
	const struct stack_frame *frame;

	struct list_item item; /* the same, for tables */
};

/* Takes an identity whose label may be anywhere. */
const struct stack *registry_stack(struct registry *registry, const struct stack *outer,
				   struct stack_address identity);

/* It opens binaries and debug files. Gives NULL for NULL. */
const struct caller *stack_callers(struct registry *registry, const struct stack *stack);

/* Only so many major frames. Those of the runtime that come before any other do not count. */
const struct caller *callers_shortened(struct registry *registry, const struct caller *callers,
				       size_t depth);

/* "parse (lexer.c:12)". The caller frees it. */
char *stack_frame_text(const struct stack_frame *frame);

static inline struct datum callers_datum(const struct caller *callers)
{
	return datum_list(callers ? &callers->item : NULL, DATUM_LIST);
}

static inline struct datum callers_sites_datum(const struct caller *callers)
{
	return datum_list(callers ? &callers->item : NULL, DATUM_LIST_DETAILS);
}

#endif
