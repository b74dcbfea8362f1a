/* What the page shows of instruction samples. They have neither times nor threads. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_SAMPLES_H
#define TSCPROF_TOOLS_EXPORT_HTML_SAMPLES_H

#include "export/html/page.h"
#include "profile/profile.h"

/* The chunks samples/SCOPE and instructions/SCOPE, for "all" and for each of a few traces. */
void samples_add(struct page *page, const struct profile *profile, string_array *warnings);

#endif
