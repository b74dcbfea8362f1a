/* Prints one listing, or two side by side, and the ranking from which one is chosen. */
#ifndef TSCPROF_TOOLS_ANNOTATE_VIEW_LISTING_VIEW_H
#define TSCPROF_TOOLS_ANNOTATE_VIEW_LISTING_VIEW_H

#include "annotate/listing.h"
#include "table/document.h"

/* The unit of a document about these samples. */
enum unit listing_unit(const struct sample_set *set);

/* `sides` is 1 or 2. `traces` has a name for each side. */
void listing_print_heading(const struct listing *listings, size_t sides, const char *const *traces,
			   struct document *document);
void listing_print_tables(const struct listing *listings, size_t sides, struct document *document);

/* One line on the function, and what a reader must know of its figures. The caller frees both. */
char *listing_summary(const struct listing *listing);
char *listing_caveats(const struct listing *listings, size_t sides);

/* `top` is 0 for all. */
void ranking_print(const struct intern_table *ranking, const struct sample_set *set, size_t top,
		   struct document *document);

#endif
