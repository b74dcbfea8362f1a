#include "tscreport/command.h"
#include "views/report/summary.h"
#include "views/tree/tree_view.h"

/* People are shown a small tree whole, and only what matters of a large one. */
#define SMALL_TREE_NODES 100
#define USUAL_THRESHOLD 0.01

static struct branch_walk walk;
static double threshold = NAN;
static const char *weight;

static double least_weight(const struct profile *profile)
{
	size_t nodes = profile->tree.nodes.items.count + profile->registry.callers.items.count;

	if (isnan(threshold))
		threshold = request.format == &format_text && nodes > SMALL_TREE_NODES
				    ? USUAL_THRESHOLD
				    : 0;
	return threshold > 0 ? threshold * branches_largest_weight(profile, &walk) : 0;
}

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	struct document document;

	request.profile.wants_tree = true;
	request.profile.wants_tree_stacks = walk.is_bottom_up;

	struct error *error = request_load(&profile);

	if (error || (error = tree_find_weight(&profile->tree, weight, &walk.quantity)))
		return error;
	walk.least_weight = least_weight(profile);
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	document_field(&document, "bottom_up", datum_boolean(walk.is_bottom_up));

	uint64_t cut_off = tree_view_print(profile, walk, &document);

	if (walk.is_bottom_up)
		document_line(
			&document,
			"Below each function are the calls around it, with its own figures there.");
	if (cut_off)
		document_line(&document, "%s under %g%% of the largest not shown; see --threshold",
			      words_count(cut_off, "subtree").text, 100 * threshold);
	return request_end_document(profile, &document);
}

static const struct option_row *const option_rows[] = {
	&option_select,
	&option_from,
	&option_to,
	OWN_OPTION("bottom-up", 0, NULL, "show each function's callers, not its callees",
		   option_read_flag, .flag = &walk.is_bottom_up),
	OWN_OPTION("depth", 0, "N", "only N levels", option_read_count, .count = &walk.max_depth),
	OWN_OPTION("threshold", 0, "PERCENT", "hide what is below this share of the largest root",
		   option_read_share, .number = &threshold),
	OWN_OPTION("weight", 0, "NAME", "order by time (the default), calls, value or an event",
		   option_read_text, .text = &weight),
	&option_unit,
	&option_raw,
	&option_format,
	NULL,
};

const struct command command_tree = {
	.name = "tree",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show how the wrapped calls nest, top-down or bottom-up",
	.options = option_rows,
	.take_operand = request_take_function,
	.run = run,
};
