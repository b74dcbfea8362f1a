/*
 * A thread's paths: the chains of open calls, which make up the call tree. Past its budget, a chain
 * is cut down to its innermost call. There are at most two such paths for each function.
 */
#ifndef TSCPROF_SHARED_FOLD_PATHS_H
#define TSCPROF_SHARED_FOLD_PATHS_H

#include "shared/fold/journal.h"

/* What the fold keeps of each path record. */
struct path_node {
	uint64_t subject;
	uint32_t parent;
	uint16_t length;
	uint8_t kind; /* enum trace_path_kind */
	bool is_cut;
};

static inline const struct path_node *paths_node(const struct fold *fold, uint32_t path)
{
	static const struct path_node root;

	return path ? (const struct path_node *)fold->paths.items + path - 1 : &root;
}

static inline bool paths_is_cut(const struct fold *fold, uint32_t path)
{
	return paths_node(fold, path)->is_cut;
}

/* The stack that a path ends with, or 0. */
static inline uint32_t paths_stack(const struct fold *fold, uint32_t path)
{
	const struct path_node *node = paths_node(fold, path);

	return node->kind == PATH_STACK ? node->subject : 0;
}

static inline uint32_t paths_without_stack(const struct fold *fold, uint32_t path)
{
	const struct path_node *node = paths_node(fold, path);

	return node->kind == PATH_STACK ? node->parent : path;
}

/* The path that the caller opened, given the one that holds a call's cells. */
static inline uint32_t paths_of_caller(const struct fold *fold, uint32_t path)
{
	const struct path_node *node = paths_node(fold, path = paths_without_stack(fold, path));

	return node->kind == PATH_CUT_AGAIN ? node->parent : path;
}

/* The path of a call that is known to be directly inside this frame, which may be NULL. */
static inline uint32_t frame_own_path(const struct trace_frame *frame)
{
	return !frame ? 0 : frame->flags & FRAME_GLIMPSED ? frame->own_path : frame->path;
}

/* Those that return a path return 0 if the store or the memory is full. */

/* Finds or adds exactly this path, whatever the budget says. */
uint32_t paths_get(struct fold *fold, uint32_t parent, enum trace_path_kind kind, uint64_t subject);

/* The same for a whole path, which is only added if the budget has room. */
uint32_t paths_get_whole(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			 uint64_t subject);

/* The same for a step that groups cells, below a path of either sort. */
uint32_t paths_get_grouping(struct fold *fold, uint32_t parent, enum trace_path_kind kind,
			    uint64_t subject);

/* Adds nothing. */
uint32_t paths_find(const struct fold *fold, uint32_t parent, enum trace_path_kind kind,
		    uint64_t subject);

/* The path that a call opens. It is a cut one if `parent` is, or if a whole one finds no room. */
uint32_t paths_enter(struct fold *fold, uint32_t parent, uint32_t definition);

/* The cut path for the cells of a call that `caller` makes. */
uint32_t paths_cut(struct fold *fold, uint32_t caller, bool is_inside_own_function);

/* The same for a call that is made with this whole path open. */
uint32_t paths_cut_for(struct fold *fold, uint32_t parent, uint32_t definition);

/* A cell's key, moved to the cut path for its calls. It stays as it is if that finds no room. */
uint64_t paths_cut_key(struct fold *fold, uint64_t key);

/* Where a call's frame lies. Those from `floor` up to it are its callers. */
struct frame_position {
	uint32_t floor;
	uint32_t index;
};

/*
 * Call it for each entry that opens a cut path, or is made with one open. Returns the path for the
 * call's cells, which takes the place of `parent`.
 */
uint32_t paths_note_cut_entry(struct fold *fold, uint32_t parent, uint32_t definition,
			      struct frame_position position);

/* Whether the frame's function was open already at its entry. */
bool paths_is_recursive(const struct fold *fold, const struct trace_frame *frame);

/* Returns `parent` itself for the stack 0, and for a new one past the budget. */
uint32_t paths_with_stack(struct fold *fold, uint32_t parent, uint32_t stack);

/* Whether the value has a path of its own. It gets one unless the function has too many. */
bool paths_keep_exactly(struct fold *fold, uint32_t definition, uint64_t value);

/* Also returns 0 if `parent` is whole and the budget has no room. */
uint32_t paths_for_value(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t value);

/* Some values that share a path. */
struct value_span {
	uint32_t path;
	int64_t first;
	int64_t last;
};

/* Its path is what paths_for_value() would return, or 0 if that would have to add anything. */
struct value_span paths_find_value(const struct fold *fold, uint32_t parent, uint32_t definition,
				   int64_t value);

#endif
