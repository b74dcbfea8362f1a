/* A branch is made only when it is reached, since a whole inverted tree can be huge. */
#include "views/tree/branch.h"
#include <math.h>

/* The calls of one node of the tree, and how far the walk has come from it. */
struct strand {
	const struct tree_node *calls;
	const struct tree_node *at;
};

struct bundle {
	struct branch branch;
	ARRAY(struct strand) strands;
};

struct walker {
	const struct branch_walk *walk;
	ARRAY(struct bundle)
	waiting;	   /* a stack, for a damaged trace's paths may be millions deep */
	struct map newest; /* 1 + the index of each bundle that is not yet ordered */
	uint64_t cut_off;
};

static void add_strand(struct walker *walker, struct strand strand, const struct branch *parent)
{
	const struct function *function = strand.at->subject;
	bool is_bottom_up = walker->walk->is_bottom_up;
	bool is_recursive = strand.at->is_recursive && parent && !is_bottom_up;
	uint64_t key = map_pair(is_recursive, function->number);

	if (!map_get(&walker->newest, key)) {
		struct branch branch = { .function = function,
					 .is_recursive = is_recursive,
					 .parent = parent ? parent->number : 0,
					 .depth = parent ? parent->depth + 1 : 0 };

		ARRAY_ADD(&walker->waiting, (struct bundle){ .branch = branch });
		map_set(&walker->newest, key, walker->waiting.count);
	}

	struct bundle *bundle = &walker->waiting.items[map_get(&walker->newest, key) - 1];

	ARRAY_ADD(&bundle->strands, strand);
	bundle->branch.calls += llround(strand.calls->self[QUANTITY_CALLS]);
	bundle->branch.self += strand.calls->self[QUANTITY_TIME];
	bundle->branch.is_estimate |= strand.calls->is_estimate;
	bundle->branch.self_is_estimate |= strand.calls->is_estimate;
	ARRAY_EACH(child, &strand.calls->children)
		bundle->branch.self_is_estimate |= (*child)->is_estimate;
	bundle->branch.is_bound |= strand.calls->is_bound;
	/* Bottom-up, a recursive call shares a root with the call whose total already holds it. */
	if (!is_bottom_up || !strand.calls->is_recursive)
		bundle->branch.total += strand.calls->total[QUANTITY_TIME];
}

static int compare_smallest_first(const void *left_bundle, const void *right_bundle)
{
	const struct branch *left = left_bundle;
	const struct branch *right = right_bundle;

	return COMPARE(left->total, right->total)
		       ?: strcmp(right->function->name, left->function->name);
}

static void order_siblings(struct walker *walker, size_t first)
{
	struct bundle *bundles = walker->waiting.items;
	size_t end = first;

	for (size_t i = first; i < walker->waiting.count; i++) {
		bundles[i].branch.total = fmax(bundles[i].branch.total, bundles[i].branch.self);
		if (bundles[i].branch.total >= walker->walk->least_total)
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
		if (is_selected && !is_below_root)
			add_strand(walker, (struct strand){ node, node }, NULL);
	}
	order_siblings(walker, 0);
}

static void add_children(struct walker *walker, const struct bundle *bundle)
{
	size_t first = walker->waiting.count;

	ARRAY_EACH(strand, &bundle->strands) {
		if (!walker->walk->is_bottom_up)
			ARRAY_EACH(child, &strand->at->children)
				add_strand(walker, (struct strand){ *child, *child },
					   &bundle->branch);
		else if (strand->at->parent->definition)
			add_strand(walker, (struct strand){ strand->calls, strand->at->parent },
				   &bundle->branch);
	}
	order_siblings(walker, first);
}

uint64_t branches_walk(const struct profile *profile, const struct branch_walk *walk)
{
	struct walker walker = { .walk = walk };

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

static void keep_largest_total(void *largest, const struct branch *branch)
{
	*(double *)largest = fmax(*(double *)largest, branch->total);
}

double branches_largest_total(const struct profile *profile, bool is_bottom_up)
{
	double largest = 0;

	branches_walk(profile,
		      &(struct branch_walk){ is_bottom_up, 1, 0, keep_largest_total, &largest });
	return largest;
}
