/* The page's flame graph. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_FLAME_H
#define TSCPROF_TOOLS_EXPORT_HTML_FLAME_H

#include "export/html/scope.h"
#include "table/document.h"

/*
 * The table "frames": the sum of the trees below these roots, each frame before its children. Past
 * `most_frames`, the narrowest are left out.
 */
void flame_print(const struct tree *tree, const node_array *roots, size_t most_frames,
		 struct document *document);

#endif
