/* Adds the paths and cells of another thread to a fold's, within the fold's own budget. */
#ifndef TSCPROF_SHARED_FOLD_ABSORB_H
#define TSCPROF_SHARED_FOLD_ABSORB_H

#include "shared/fold/fold.h"

/* Where the other thread's paths lead in this fold. It starts zeroed. */
struct absorbed_paths {
	struct scratch_array items;
};

void absorbed_paths_deinit(struct fold *fold, struct absorbed_paths *paths);

/*
 * Pass each of the other thread's paths in order, with any function in `subject` numbered as in
 * this fold. It needs no journal, and may be repeated after a kill. Returns false without memory.
 */
bool absorb_path(struct fold *fold, struct absorbed_paths *paths, const struct trace_path *path,
		 uint64_t subject);

/*
 * Returns the key that a cell, or another record with a cell's key, has in this fold; 0 if the
 * store is full. `site` and its `definition` are numbered as in this fold. Keys with one path, site
 * and rarity all get the same path, which is a cut one if they found no room at first.
 */
uint64_t absorb_key(struct fold *fold, const struct absorbed_paths *paths, uint64_t key,
		    uint32_t site, uint32_t definition);

/* In place of cells_recall(), for a fold that absorbs. */
bool absorb_recall_cell(struct fold *fold, uint64_t offset);

#endif
