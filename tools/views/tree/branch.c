/* A branch is made only when it is reached, since a whole inverted tree can be huge. */
#include "views/tree/branch.h"
#include <math.h>

/* The calls of one node of the tree, or those with one stack, and how far the walk has come. */
struct strand {
	const struct tree_node *calls;
	const struct row *row; /* NULL for all of them */
	const struct tree_node *at;
	const struct caller *caller; /* in place of `at` */
};

struct bundle {
	struct branch branch;
	ARRAY(struct strand) strands;
};

struct walker {
	struct registry *registry;
	const struct branch_walk *walk;
	ARRAY(struct bundle)
	waiting;	   /* a stack, for a damaged trace's paths may be millions deep */
	struct map newest; /* 1 + the index of each bundle that is not yet ordered */
	uint64_t cut_off;
};

static double total_of(struct strand strand, size_t quantity, bool is_bottom_up)
{
	const bool is_own = quantity == QUANTITY_CALLS || quantity == QUANTITY_VALUE;

	/* Bottom-up, a recursive call shares a root with the call whose total already holds it. */
	if (is_bottom_up && strand.calls->is_recursive && !is_own)
		return 0;
	if (strand.row)
		return tree_row_inclusive(strand.row, quantity);
	return (is_bottom_up && is_own ? strand.calls->self : strand.calls->total)[quantity];
}

static void add_strand(struct walker *walker, struct strand strand, const struct branch *parent)
{
	const struct stack_frame *frame = strand.caller ? strand.caller->frame : NULL;
	const struct figures *figures = strand.row ? &strand.row->figures : NULL;
	bool is_bottom_up = walker->walk->is_bottom_up;
	bool is_recursive = !is_bottom_up && strand.at->is_recursive && parent;
	uint64_t key = (uintptr_t)(frame ? frame : strand.at->subject) + is_recursive;

	if (!map_get(&walker->newest, key)) {
		struct branch branch = { .name = frame ? frame->function : strand.at->name,
					 .location = frame ? frame->location : NULL,
					 .is_recursive = is_recursive,
					 .parent = parent ? parent->number : 0,
					 .depth = parent ? parent->depth + 1 : 0 };

		ARRAY_ADD(&walker->waiting, (struct bundle){ .branch = branch });
		map_set(&walker->newest, key, walker->waiting.count);
	}

	struct bundle *bundle = &walker->waiting.items[map_get(&walker->newest, key) - 1];

	ARRAY_ADD(&bundle->strands, strand);
	bundle->branch.calls += llround(total_of(strand, QUANTITY_CALLS, true));
	bundle->branch.self += figures ? fmax(figures->sum - figures->children_sum, 0)
				       : strand.calls->self[QUANTITY_TIME];
	bundle->branch.is_estimate |= strand.calls->is_estimate;
	bundle->branch.self_is_estimate |= strand.calls->is_estimate;
	ARRAY_EACH(child, &strand.calls->children)
		bundle->branch.self_is_estimate |= (*child)->is_estimate;
	bundle->branch.is_bound |= strand.calls->is_bound;
	bundle->branch.total += total_of(strand, QUANTITY_TIME, is_bottom_up);
	bundle->branch.weight += total_of(strand, walker->walk->quantity, is_bottom_up);
}

static int compare_smallest_first(const void *left_bundle, const void *right_bundle)
{
	const struct branch *left = left_bundle;
	const struct branch *right = right_bundle;

	return COMPARE(left->weight, right->weight) ?: strcmp(right->name, left->name)
		       ?: strcmp(right->location ?: "", left->location ?: "");
}

static void order_siblings(struct walker *walker, size_t first)
{
	struct bundle *bundles = walker->waiting.items;
	size_t end = first;

	for (size_t i = first; i < walker->waiting.count; i++) {
		struct branch *branch = &bundles[i].branch;

		branch->total = fmax(branch->total, branch->self);
		if (walker->walk->quantity == QUANTITY_TIME)
			branch->weight = branch->total;
		if (fabs(branch->weight) >= walker->walk->least_weight)
			bundles[end++] = bundles[i];
		else
			ARRAY_FREE(&bundles[i].strands);
	}
	walker->cut_off += walker->waiting.count - end;
	walker->waiting.count = end;
	map_deinit(&walker->newest);
	if (end == first)
		return;
	qsort(&bundles[first], end - first, sizeof(*bundles), compare_smallest_first);
	bundles[first].branch.is_last = true;
}

static void add_roots(struct walker *walker, const struct profile *profile)
{
	const struct tree *tree = &profile->tree;
	AUTO_MAP struct map selected = { 0 };
	AUTO_MAP struct map covered = { 0 }; /* the nodes that some root takes in */

	ROW_EACH(row, &profile->rows)
		map_set(&selected, row->function->number, true);
	/* A selected function is a root wherever it lies, so the marker is one only if all are. */
	if (profile->registry.cut_marker.function && !walker->walk->is_bottom_up &&
	    !(profile->options.selection && profile->options.selection->text))
		map_set(&selected, profile->registry.cut_marker.function->number, true);
	for (size_t i = 1; i < tree->nodes.items.count; i++) {
		const struct tree_node *node = tree_node_at(tree, i);
		bool is_selected = map_get(&selected, node->definition->function->number);
		bool is_below_root = map_get(&covered, (uintptr_t)node->parent);

		if (!walker->walk->is_bottom_up && node->children.count &&
		    (is_selected || is_below_root))
			map_set(&covered, (uintptr_t)node, true);
		if (!is_selected || is_below_root)
			continue;
		if (!node->stack_rows.count)
			add_strand(walker, (struct strand){ .calls = node, .at = node }, NULL);
		ARRAY_EACH(row, &node->stack_rows)
			add_strand(walker, (struct strand){ node, *row, node, NULL }, NULL);
	}
	order_siblings(walker, 0);
}

static void step_outwards(struct walker *walker, struct strand strand, const struct branch *parent)
{
	const bool is_for_people = walker->walk->is_for_people;

	if (!strand.row || !tree_row_stack(strand.row)) {
		if ((strand.at = strand.at->parent)->definition)
			add_strand(walker, strand, parent);
		return;
	}
	if (strand.caller && is_for_people && strand.caller->item.ends_major)
		return;
	strand.caller = strand.caller ? strand.caller->outer
				      : stack_callers(walker->registry, tree_row_stack(strand.row));
	while (strand.caller && is_for_people && strand.caller->item.is_minor)
		strand.caller = strand.caller->outer;
	if (strand.caller)
		add_strand(walker, strand, parent);
}

static void add_children(struct walker *walker, const struct bundle *bundle)
{
	size_t first = walker->waiting.count;

	ARRAY_EACH(strand, &bundle->strands) {
		if (!walker->walk->is_bottom_up)
			ARRAY_EACH(child, &strand->at->children)
				add_strand(walker, (struct strand){ .calls = *child, .at = *child },
					   &bundle->branch);
		else
			step_outwards(walker, *strand, &bundle->branch);
	}
	order_siblings(walker, first);
}

uint64_t branches_walk(const struct profile *profile, const struct branch_walk *walk)
{
	struct walker walker = { .registry = (struct registry *)&profile->registry, .walk = walk };

	add_roots(&walker, profile);
	for (uint64_t number = 1; walker.waiting.count; number++) {
		struct bundle bundle = walker.waiting.items[--walker.waiting.count];

		bundle.branch.number = number;
		walk->visit(walk->context, &bundle.branch);
		if (bundle.branch.depth + 1 != walk->max_depth)
			add_children(&walker, &bundle);
		ARRAY_FREE(&bundle.strands);
	}
	ARRAY_FREE(&walker.waiting);
	return walker.cut_off;
}

static void keep_largest_weight(void *largest, const struct branch *branch)
{
	*(double *)largest = fmax(*(double *)largest, fabs(branch->weight));
}

double branches_largest_weight(const struct profile *profile, const struct branch_walk *walk)
{
	double largest = 0;

	branches_walk(profile, &(struct branch_walk){ .is_bottom_up = walk->is_bottom_up,
						      .max_depth = 1,
						      .quantity = walk->quantity,
						      .visit = keep_largest_weight,
						      .context = &largest });
	return largest;
}
