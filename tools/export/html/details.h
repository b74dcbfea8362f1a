/* What the page's pane shows of each function. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_DETAILS_H
#define TSCPROF_TOOLS_EXPORT_HTML_DETAILS_H

#include "export/html/page.h"
#include "export/html/reading.h"
#include "views/report/row_view.h"

/* The functions whose details share a chunk. */
#define DETAILS_PER_CHUNK 128

/*
 * The chunks NAME/0, NAME/1 and so on, with a section for each row of the view in turn. They end
 * early once the page has `end_bytes`.
 */
void details_add(struct page *page, const char *name, enum chunk_form first_form,
		 const struct reading *reading, const struct row_view *functions, size_t end_bytes);

#endif
