#include "profile/tree.h"
#include <math.h>

static int compare_largest_first(const void *left_node, const void *right_node)
{
	const struct tree_node *left = *(struct tree_node *const *)left_node;
	const struct tree_node *right = *(struct tree_node *const *)right_node;

	return COMPARE(right->total, left->total)
		       ?: strcmp(left->path->function->name, right->path->function->name);
}

void tree_finish(struct tree *tree, const struct registry *registry)
{
	tree->count = 1 + (row_table_count(&tree->rows) ? registry->paths.items.count : 0);
	tree->nodes = memory_zeroed(tree->count, sizeof(*tree->nodes));
	row_table_finish(&tree->rows, 0);
	for (size_t i = 0; i < row_table_count(&tree->rows); i++) {
		const struct row *row = row_table_at(&tree->rows, i);
		struct tree_node *node =
			&tree->nodes[((const struct path *)row->part.subject)->number];

		node->row = row;
		node->calls = row->figures.calls;
		node->total = node->self = fmax(row->statistics.self, 0);
	}
	for (size_t number = tree->count; --number;) {
		struct tree_node *node = &tree->nodes[number];

		node->path = registry->paths.items.items[number - 1];
		node->parent = &tree->nodes[node->path->parent ? node->path->parent->number : 0];
		node->parent->total += node->total;
		if (node->calls || node->children.count)
			ARRAY_ADD(&node->parent->children, node);
	}
	for (size_t number = 0; number < tree->count; number++)
		ARRAY_SORT(&tree->nodes[number].children, compare_largest_first);
}

void tree_deinit(struct tree *tree)
{
	for (size_t number = 0; number < tree->count; number++)
		ARRAY_FREE(&tree->nodes[number].children);
	free(tree->nodes);
	row_table_deinit(&tree->rows);
}
