/*
 * Loads libtscprof-patch.so and its decoder when code is first to be patched. Under LOCK_BINDING.
 */
#ifndef TSCPROF_PATCH_MODULE_LOADING_H
#define TSCPROF_PATCH_MODULE_LOADING_H

#include "patch/module/module.h"

/* Returns NULL, and says why, if it cannot be had. */
const struct patch_module *patch_module_load(const char **refusal);

#endif
