/*
 * Loads libtscprof-patch.so and its decoder when code is first to be patched. Under LOCK_BINDING.
 */
#ifndef TSCPROF_PATCH_MODULE_LOADING_H
#define TSCPROF_PATCH_MODULE_LOADING_H

#include "patch/module/module.h"

/* Returns NULL, and says why, if it cannot be had. */
const struct patch_module *patch_module_load(const char **refusal);

/* Loads it at once, from files that the process may be unable to open. Closes both. */
void patch_module_adopt(int module_fd, int decoder_fd);

#endif
