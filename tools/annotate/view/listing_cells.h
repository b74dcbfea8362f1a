/* The cells of a listing's rows, from which each view picks its columns. */
#ifndef TSCPROF_TOOLS_ANNOTATE_VIEW_LISTING_CELLS_H
#define TSCPROF_TOOLS_ANNOTATE_VIEW_LISTING_CELLS_H

#include "annotate/listing.h"
#include "annotate/measures.h"
#include "base/words.h"
#include "table/table.h"

/* With fewer samples, chance moves a ratio of two counts by a third or more. */
#define SAMPLES_FOR_A_RATIO 20

enum listing_field {
	FIELD_BLOCK,
	FIELD_ADDRESS,
	FIELD_BYTES,
	FIELD_ASSEMBLY,
	FIELD_FIRST_MEASURE, /* plus an enum measure */
	FIELD_SOURCE = FIELD_FIRST_MEASURE + MEASURE_COUNT,
	FIELD_LOOP_BYTES,
	FIELD_LOOP_PERCENT,
	FIELD_LINE_OFFSET,
	FIELD_CROSSES,
	FIELD_ENDS_ON,
	FIELD_REMARK,
	FIELD_COUNT
};

/* For people, blocks are rows among the instructions. For programs, each kind has a table. */
enum listing_table {
	LISTING_FOR_PEOPLE,
	LISTING_OF_BLOCKS,
	LISTING_OF_INSTRUCTIONS,
};

extern const struct column listing_columns[FIELD_COUNT];

/* Begins the keys of one of two listings that are compared. */
static inline const char *listing_key_prefix(size_t side, size_t sides)
{
	return sides == 1 ? "" : side ? "b_" : "a_";
}

/* Whether the table has this column: only what was measured is shown. */
bool listing_shows(const struct listing *listing, enum listing_table table,
		   enum listing_field field);

/* Its texts last until it is filled again or deinited. All zeros is a row without values. */
struct listing_cells {
	struct datum data[FIELD_COUNT];
	char *texts[FIELD_COUNT];
};

void listing_cells_deinit(struct listing_cells *cells);

#define AUTO_CELLS CLEANUP(listing_cells_deinit)

void listing_cells_clear(struct listing_cells *cells, enum listing_table table);

/* Each fills all cells, for a block or an instruction by its index. */
void listing_cells_of_block(struct listing_cells *cells, const struct listing *listing,
			    enum listing_table table, size_t index);
void listing_cells_of_instruction(struct listing_cells *cells, const struct listing *listing,
				  enum listing_table table, size_t index);

/* Fills one datum for each enum measure. People see nothing where there were no samples. */
void measure_cells(const struct sample_set *set, const struct sample_sum *sum,
		   const struct sample_sum *whole, bool is_for_people, struct datum *data);

#endif
