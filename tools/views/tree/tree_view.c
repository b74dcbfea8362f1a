#include "views/tree/tree_view.h"
#include "base/words.h"

/* Deeper levels are numbered instead of drawn, so that their names keep some room. */
#define DRAWN_LEVELS 32
#define TERMINAL_COLUMNS_PER_LEVEL 8

struct tree_view {
	const struct profile *profile;
	struct document *document;
	size_t drawn_levels;
	char mark;
	bool has_more[DRAWN_LEVELS +
		      1]; /* whether the open branch at each depth has a next sibling */
};

static const struct column text_columns[] = {
	COLUMN("calls", "CALLS", STYLE_COUNT, 1),  COLUMN("total", "TOTAL", STYLE_DURATION, 0),
	COLUMN("self", "SELF", STYLE_DURATION, 2), COLUMN("percent", "%TIME", STYLE_PERCENT, 3),
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
};

static const struct column data_columns[] = {
	{ .key = "id" },	{ .key = "parent" },	{ .key = "depth" },	  { .key = "name" },
	{ .key = "recursive" }, { .key = "calls" },	{ .key = "total" },	  { .key = "self" },
	{ .key = "percent" },	{ .key = "estimated" }, { .key = "upper_bound" },
};

static struct datum percent(const struct tree_view *view, const struct branch *branch)
{
	return datum_number(100 * branch->total / view->profile->active_time);
}

static char *drawn_name(struct tree_view *view, const struct branch *branch)
{
	char lines[DRAWN_LEVELS * sizeof("│ ")] = "";
	char *end = lines;
	struct words level = { 0 };

	for (size_t depth = 1; depth < branch->depth && depth < view->drawn_levels; depth++)
		end = stpcpy(end, view->has_more[depth] ? "│ " : "  ");
	if (branch->depth > view->drawn_levels) {
		level = words_format("[%zu] ", branch->depth);
	} else if (branch->depth) {
		stpcpy(end, branch->is_last ? "└ " : "├ ");
		view->has_more[branch->depth] = !branch->is_last;
	}
	return memory_format("%s%s%s%s", lines, level.text, branch->function->name,
			     branch->is_recursive ? " (recursive)" : "");
}

static struct datum marked(const struct tree_view *view, struct datum datum)
{
	datum.mark = view->mark;
	return datum;
}

static struct datum cost(const struct tree_view *view, const struct branch *branch,
			 struct datum datum)
{
	datum.mark = branch->is_bound ? MARK_BOUND : view->mark;
	return datum;
}

static void print_text(void *context, const struct branch *branch)
{
	struct tree_view *view = context;
	AUTO_FREE char *name = drawn_name(view, branch);

	document_row(view->document, (struct datum[COUNT_OF(text_columns)]){
					     marked(view, datum_count(branch->calls)),
					     cost(view, branch, datum_number(branch->total)),
					     cost(view, branch, datum_number(branch->self)),
					     cost(view, branch, percent(view, branch)),
					     datum_text(name),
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
			     datum_text(branch->function->name),
			     datum_boolean(branch->is_recursive),
			     datum_count(branch->calls),
			     datum_number(branch->total),
			     datum_number(branch->self),
			     percent(view, branch),
			     datum_boolean(view->mark),
			     datum_boolean(branch->is_bound),
		     });
}

uint64_t tree_view_print(const struct profile *profile, struct branch_walk walk,
			 struct document *document)
{
	struct tree_view view = { profile, document, .drawn_levels = DRAWN_LEVELS };
	bool is_text = document->format == &format_text;

	if (document->width && document->width / TERMINAL_COLUMNS_PER_LEVEL < DRAWN_LEVELS)
		view.drawn_levels = document->width / TERMINAL_COLUMNS_PER_LEVEL;
	view.mark = profile_skips_calls(profile) ? MARK_ESTIMATE : 0;
	walk.visit = is_text ? print_text : print_data;
	walk.context = &view;
	document_begin_table(document,
			     is_text ? TABLE("tree", text_columns) : TABLE("tree", data_columns));

	uint64_t cut_off = branches_walk(profile, &walk);

	document_end_table(document);
	return cut_off;
}
