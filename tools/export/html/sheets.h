/* The figures of a run in one unit: for the whole, and for each thread, process and rank. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_SHEETS_H
#define TSCPROF_TOOLS_EXPORT_HTML_SHEETS_H

#include "export/html/page.h"
#include "export/html/reading.h"

/* The chunk UNIT/scopes, and UNIT/SCOPE with its details for each of them and for "all". */
struct error *sheets_add(struct page *page, const struct reading *whole);

#endif
