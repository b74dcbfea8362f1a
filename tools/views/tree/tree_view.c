#include "views/tree/tree_view.h"
#include "base/memory.h"
#include "symbols/abbreviate.h"
#include "table/twig.h"

#define TERMINAL_COLUMNS_PER_LEVEL 8

struct tree_view {
	const struct profile *profile;
	struct document *document;
	struct twigs twigs;
	bool shows_weight;
};

static const struct column text_columns[] = {
	COLUMN("calls", "CALLS", STYLE_COUNT, 1),    COLUMN("total", "TOTAL", STYLE_DURATION, 0),
	COLUMN("self", "SELF", STYLE_DURATION, 2),   COLUMN("percent", "%TIME", STYLE_PERCENT, 3),
	COLUMN("weight", "WEIGHT", STYLE_AMOUNT, 0), COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	COLUMN("site", "SITE", STYLE_TEXT, 0),
};

#define WEIGHT_COLUMN 4
#define SITE_COLUMN 6

static const struct column data_columns[] = {
	{ .key = "id" },	{ .key = "parent" },	  { .key = "depth" },
	{ .key = "name" },	{ .key = "recursive" },	  { .key = "calls" },
	{ .key = "total" },	{ .key = "self" },	  { .key = "percent" },
	{ .key = "estimated" }, { .key = "upper_bound" }, { .key = "weight" },
	{ .key = "site" },
};

static struct datum percent(const struct tree_view *view, const struct branch *branch)
{
	return datum_number(100 * branch->total / view->profile->active_time);
}

static char *drawn_name(struct tree_view *view, const struct branch *branch)
{
	/* Stacks are full of templates. */
	AUTO_FREE char *shorter =
		branch->location ? abbreviate(branch->name, WITHOUT_TEMPLATE_ARGUMENTS) : NULL;

	return memory_format("%s%s%s",
			     twigs_next(&view->twigs, branch->depth, branch->is_last).text,
			     shorter ?: branch->name, branch->is_recursive ? " (recursive)" : "");
}

static struct datum marked(struct datum datum, bool is_estimate, bool is_bound)
{
	datum.mark = is_bound ? MARK_BOUND : is_estimate ? MARK_ESTIMATE : 0;
	return datum;
}

static void print_text(void *context, const struct branch *branch)
{
	struct tree_view *view = context;
	AUTO_FREE char *name = drawn_name(view, branch);

	document_row(
		view->document,
		(struct datum[COUNT_OF(text_columns)]){
			marked(datum_count(branch->calls), branch->is_estimate, false),
			marked(datum_number(branch->total), branch->is_estimate, branch->is_bound),
			marked(datum_number(branch->self), branch->self_is_estimate,
			       branch->is_bound),
			marked(percent(view, branch), branch->is_estimate, branch->is_bound),
			view->shows_weight
				? marked(datum_number(branch->weight), branch->is_estimate, false)
				: datum_text(""),
			datum_text(name),
			datum_text(branch->location ?: ""),
		});
}

static void print_data(void *context, const struct branch *branch)
{
	struct tree_view *view = context;

	document_row(view->document,
		     (struct datum[COUNT_OF(data_columns)]){
			     datum_count(branch->number),
			     branch->parent ? datum_count(branch->parent) : DATUM_NULL,
			     datum_count(branch->depth),
			     datum_text(branch->name),
			     datum_boolean(branch->is_recursive),
			     datum_count(branch->calls),
			     datum_number(branch->total),
			     datum_number(branch->self),
			     percent(view, branch),
			     datum_boolean(branch->self_is_estimate),
			     datum_boolean(branch->is_bound),
			     datum_number(branch->weight),
			     datum_text(branch->location),
		     });
}

uint64_t tree_view_print(const struct profile *profile, struct branch_walk walk,
			 struct document *document)
{
	struct tree_view view = { profile, document, .twigs.drawn_levels = MOST_DRAWN_LEVELS,
				  .shows_weight = walk.quantity > QUANTITY_CALLS };
	bool is_text = document->format == &format_text;
	struct column columns[COUNT_OF(text_columns)];

	/* A column that is all empty takes no room. */
	memcpy(columns, text_columns, sizeof(columns));
	if (!view.shows_weight)
		columns[WEIGHT_COLUMN].heading = "";
	if (!profile->tree.has_stacks)
		columns[SITE_COLUMN].heading = "";

	if (document->width && document->width / TERMINAL_COLUMNS_PER_LEVEL < MOST_DRAWN_LEVELS)
		view.twigs.drawn_levels = document->width / TERMINAL_COLUMNS_PER_LEVEL;

	walk.visit = is_text ? print_text : print_data;
	walk.context = &view;
	walk.is_for_people = is_text;
	document_begin_table(document,
			     is_text ? TABLE("tree", columns) : TABLE("tree", data_columns));

	uint64_t cut_off = branches_walk(profile, &walk);

	document_end_table(document);
	return cut_off;
}
