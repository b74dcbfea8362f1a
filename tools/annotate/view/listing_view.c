#include "annotate/view/listing_view.h"
#include "annotate/pairing.h"
#include "annotate/view/listing_cells.h"
#include "table/numbers.h"
#include <sys/param.h>

/* What is said of a listing as a whole. */

static const char *const side_names[] = { "A", "B" };

static const char *const measure_words[MEASURE_COUNT] = {
	[MEASURE_CPU_NS] = "",
	[MEASURE_CLOCKTICKS] = " clockticks",
	[MEASURE_INSTRUCTIONS] = " instructions retired",
	[MEASURE_CPI] = " CPI",
	[MEASURE_RETIRING] = "% retiring",
	[MEASURE_BACK_END] = "% back-end bound",
	[MEASURE_FRONT_END] = "% front-end bound",
};

enum unit listing_unit(const struct sample_set *set)
{
	return measure_is_known(set, MEASURE_CPU_NS) ? UNIT_NS : UNIT_CYCLES;
}

static double share_percent(const struct listing *listing)
{
	return 100 * listing->samples.weights[0] / listing->set->total.weights[0];
}

char *listing_summary(const struct listing *listing)
{
	const struct sample_set *set = listing->set;
	AUTO_FREE char *code = code_name(&listing->body.code);
	struct datum data[MEASURE_COUNT];
	char *text = memory_copy_string(listing->name);

	if (strcmp(code, listing->name) != 0)
		words_append(&text, " (%s)", code);
	words_append(&text, " in %s · %s of %s of %s", basename(listing->body.file->path),
		     words_number(listing->samples.counts[0]).text,
		     words_count(set->total.counts[0], "sample").text, set->events[0]);
	if (!listing->samples.counts[0])
		return text;
	words_append(&text, " (%.1f%%)", share_percent(listing));
	measure_cells(set, &listing->samples, &set->total, true, data);
	for (int i = MEASURE_CPU_NS; i < MEASURE_COUNT; i++) {
		enum style style = listing_columns[FIELD_FIRST_MEASURE + i].style;

		if (data[i].kind != DATUM_NONE)
			words_append(&text, " · %s%s", number_styled(&data[i], style, UNIT_NS).text,
				     measure_words[i]);
	}
	return text;
}

char *listing_caveats(const struct listing *listings, size_t sides)
{
	char *text = memory_copy_string(
		"Sampling skids: a sample often lands a few instructions after its cause, so trust blocks and loops more than lines.");

	if (!measure_is_known(listings->set, MEASURE_CPI))
		words_append(&text, " No hardware counters could be sampled, so there is no CPI.");
	else
		words_append(&text, " %c marks a ratio of few samples.", MARK_UNRESOLVED);
	if (listings[0].is_patched || listings[sides - 1].is_patched)
		words_append(
			&text,
			" The function was also timed by patching: its first instructions ran from a copy, and their samples count under libtscprof.so.");
	return text;
}

static void put_field(struct document *document, const char *prefix, const char *key,
		      struct datum datum)
{
	AUTO_FREE char *prefixed = memory_format("%s%s", prefix, key);

	document_field(document, prefixed, datum);
}

static void put_fields(const struct listing *listing, const char *prefix, struct document *document)
{
	const struct sample_set *set = listing->set;
	struct datum data[MEASURE_COUNT];

	put_field(document, prefix, "function", datum_text(listing->name));
	put_field(document, prefix, "symbol", datum_text(listing->body.code.name));
	put_field(document, prefix, "object", datum_text(listing->body.file->path));
	put_field(document, prefix, "patched", datum_boolean(listing->is_patched));
	put_field(document, prefix, "event", datum_text(set->events[0]));
	put_field(document, prefix, "all_samples", datum_count(set->total.counts[0]));
	measure_cells(set, &listing->samples, &set->total, false, data);
	for (int i = 0; i < MEASURE_COUNT; i++)
		if (measure_is_known(set, i))
			put_field(document, prefix, listing_columns[FIELD_FIRST_MEASURE + i].key,
				  data[i]);
}

void listing_print_heading(const struct listing *listings, size_t sides, const char *const *traces,
			   struct document *document)
{
	for (size_t side = 0; side < sides; side++) {
		AUTO_FREE char *summary = listing_summary(&listings[side]);

		if (sides == 1)
			document_line(document, "%s", summary);
		else
			document_line(document, "%s is %s: %s", side_names[side > 0], traces[side],
				      summary);
		put_fields(&listings[side], listing_key_prefix(side, sides), document);
	}
}

/* The tables of one listing, or of two that are paired row by row. */

#define MAX_COLUMNS (SIDES * FIELD_COUNT + 3)

#define USUAL_ASSEMBLY_WIDTH 26
#define USUAL_SOURCE_WIDTH 14
#define USUAL_NUMBER_WIDTH 6

struct view {
	const struct listing *listings;
	size_t sides;
	enum listing_table table;
	struct document *document;
	struct intern_table labels;
	struct column columns[MAX_COLUMNS];
	const struct datum *sources[MAX_COLUMNS];
	size_t column_count;

	struct listing_cells cells[SIDES];
	struct datum change;
	struct datum loop_change;
	struct datum joint_remark;
};

static void add_column(struct view *view, struct column column, const struct datum *source)
{
	view->sources[view->column_count] = source;
	view->columns[view->column_count++] = column;
}

static size_t usual_width(const struct column *column)
{
	size_t width = column == &listing_columns[FIELD_ASSEMBLY] ? USUAL_ASSEMBLY_WIDTH
		       : column == &listing_columns[FIELD_SOURCE] ? USUAL_SOURCE_WIDTH
								  : USUAL_NUMBER_WIDTH;

	return MAX(width, strlen(column->heading)) + TEXT_COLUMN_GAP;
}

/* Columns are dropped here, from both sides alike. The table could drop one from one side only. */
static bool fits_on_both_sides(const struct view *view, unsigned dispensability)
{
	size_t width = 0;

	for (int field = 0; field < FIELD_REMARK; field++)
		if (listing_columns[field].dispensability <= dispensability &&
		    listing_shows(view->listings, view->table, field))
			width += usual_width(&listing_columns[field]);
	return !dispensability || !view->document->width || SIDES * width <= view->document->width;
}

static void add_side(struct view *view, size_t side)
{
	bool is_joint = view->sides > 1 && view->table == LISTING_FOR_PEOPLE;

	for (int field = 0; field < FIELD_COUNT; field++) {
		struct column column = listing_columns[field];
		AUTO_FREE char *key =
			memory_format("%s%s", listing_key_prefix(side, view->sides), column.key);

		if (!listing_shows(&view->listings[side], view->table, field) ||
		    (is_joint &&
		     (field == FIELD_REMARK || !fits_on_both_sides(view, column.dispensability))))
			continue;
		column.key = intern_string(&view->labels, key, SIZE_MAX);
		if (is_joint)
			column.dispensability = 0;
		if (is_joint && field == FIELD_ADDRESS)
			column.heading = side ? "B" : "A";
		add_column(view, column, &view->cells[side].data[field]);
	}
}

static void choose_columns(struct view *view)
{
	for (size_t side = 0; side < view->sides; side++)
		add_side(view, side);
	if (view->sides > 1 && view->table == LISTING_OF_BLOCKS) {
		add_column(view, (struct column)COLUMN("ratio", "B/A", STYLE_RATIO, 0),
			   &view->change);
		add_column(view, (struct column)COLUMN("loop_ratio", "LOOP B/A", STYLE_RATIO, 0),
			   &view->loop_change);
	}
	if (view->sides > 1 && view->table == LISTING_FOR_PEOPLE)
		add_column(view, listing_columns[FIELD_REMARK], &view->joint_remark);
}

static struct datum ratio_of(const struct view *view, struct pair blocks, bool of_loop)
{
	const struct sample_sum *sums[SIDES];

	for (size_t side = 0; side < SIDES; side++) {
		if (blocks.index[side] == UNPAIRED)
			return DATUM_NULL;

		const struct block *block = &view->listings[side].blocks.items[blocks.index[side]];

		sums[side] = of_loop ? &block->loop_samples : &block->samples;
		if (sums[side]->counts[0] < SAMPLES_FOR_A_RATIO)
			return DATUM_NULL;
	}
	return datum_number(sums[1]->weights[0] / sums[0]->weights[0]);
}

static char *join_remarks(const struct view *view)
{
	const char *remarks[] = { view->cells[0].texts[FIELD_REMARK],
				  view->cells[1].texts[FIELD_REMARK] };
	bool is_shared = remarks[0] && remarks[1] && !strcmp(remarks[0], remarks[1]);
	char *text = memory_copy_string("");

	if (view->change.kind != DATUM_NONE)
		words_append(&text, "B/A %.2f", view->change.number);
	if (view->loop_change.kind != DATUM_NONE)
		words_append(&text, "%swhole loop B/A %.2f", *text ? ", " : "",
			     view->loop_change.number);
	for (size_t side = 0; side < (is_shared ? 1 : SIDES); side++)
		if (remarks[side])
			words_append(&text, "%s%s: %s", *text ? " · " : "",
				     is_shared ? "both"
				     : side    ? "B"
					       : "A",
				     remarks[side]);
	return text;
}

static void print_row(struct view *view, struct pair pair, bool is_block)
{
	for (size_t side = 0; side < view->sides; side++) {
		struct listing_cells *cells = &view->cells[side];

		if (pair.index[side] == UNPAIRED)
			listing_cells_clear(cells, view->table);
		else
			(is_block ? listing_cells_of_block : listing_cells_of_instruction)(
				cells, &view->listings[side], view->table, pair.index[side]);
	}
	view->change = is_block ? ratio_of(view, pair, false) : DATUM_NULL;
	view->loop_change = is_block ? ratio_of(view, pair, true) : DATUM_NULL;

	AUTO_FREE char *remark = join_remarks(view);
	struct datum data[MAX_COLUMNS];

	view->joint_remark = datum_text(remark);
	for (size_t i = 0; i < view->column_count; i++)
		data[i] = *view->sources[i];
	document_row(view->document, data);
}

static void print_block(struct view *view, struct pair blocks)
{
	AUTO_ARRAY pair_array instructions = { 0 };

	if (view->table != LISTING_OF_INSTRUCTIONS)
		print_row(view, blocks, true);
	if (view->table != LISTING_OF_BLOCKS)
		pair_instructions(view->listings, blocks, &instructions);
	ARRAY_EACH(pair, &instructions)
		print_row(view, *pair, false);
}

static void print_table(struct view view, enum listing_table table, const pair_array *blocks)
{
	view.table = table;
	choose_columns(&view);
	document_begin_table(view.document,
			     (struct table){ table == LISTING_OF_BLOCKS ? "blocks" : "instructions",
					     view.columns, view.column_count, false });
	ARRAY_EACH(pair, blocks)
		print_block(&view, *pair);
	document_end_table(view.document);
	for (size_t side = 0; side < SIDES; side++)
		listing_cells_deinit(&view.cells[side]);
	intern_deinit(&view.labels);
}

void listing_print_tables(const struct listing *listings, size_t sides, struct document *document)
{
	struct view view = { .listings = listings, .sides = sides, .document = document };
	AUTO_ARRAY pair_array blocks = { 0 };

	if (sides > 1)
		pair_blocks(listings, &blocks);
	else
		for (size_t i = 0; i < listings->blocks.count; i++)
			ARRAY_ADD(&blocks, (struct pair){ { i, UNPAIRED } });
	if (document->format == &format_json)
		print_table(view, LISTING_OF_BLOCKS, &blocks);
	print_table(view,
		    document->format == &format_text ? LISTING_FOR_PEOPLE : LISTING_OF_INSTRUCTIONS,
		    &blocks);
}
