/* A comparison as a web page. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_COMPARISON_H
#define TSCPROF_TOOLS_EXPORT_HTML_COMPARISON_H

#include "views/diff/gate.h"

/*
 * Writes the page to standard output. The warnings, and why the gate failed, go to stderr as well.
 * `names` says what each side is. `top` is the most rows to show, or 0.
 */
struct error *html_print_comparison(const struct comparison *comparison, const struct gate *gate,
				    const char *const names[SIDE_COUNT], size_t top,
				    int *exit_status);

#endif
