/* Shares out the room for moved instructions. Each object has whole pages, until it is unloaded. */
#ifndef TSCPROF_PATCH_MODULE_CELLS_H
#define TSCPROF_PATCH_MODULE_CELLS_H

#include "patch/module/module.h"

/* Returns writable room for `count` cells, or for as many as there is. `area` holds all cells. */
struct patch_memory cells_take(uintptr_t area, size_t count);

/* Makes the first `count` executable, and gives back the rest. */
bool cells_seal(struct patch_memory *cells, size_t count);

void cells_release(struct patch_memory cells);

#endif
