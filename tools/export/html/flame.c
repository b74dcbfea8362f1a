#include "export/html/flame.h"
#include "profile/counts.h"

static const struct column frame_columns[] = {
	COLUMN("depth", "", STYLE_PLAIN, 0),
	COLUMN("name", "", STYLE_TEXT, 0),
	COLUMN("kind", "", STYLE_TEXT, 0),
	COLUMN("own_calls", "", STYLE_COUNT, 0),
};

#define MOST_COLUMNS (COUNT_OF(frame_columns) + MAX_QUANTITIES)

/* The nodes at one place of several trees. */
struct frame {
	size_t depth;
	node_array nodes;
	const struct tree_node *example; /* NULL at the root */
	double calls;
	double total[MAX_QUANTITIES]; /* by measure */
};

typedef ARRAY(struct frame) frame_array;

/* The quantities that frames can be as wide as. */
struct measures {
	size_t quantities[MAX_QUANTITIES];
	size_t count;
};

/* A sum of values can be negative, and so have no width. */
static struct measures measures_of(const struct tree *tree, const node_array *all_nodes)
{
	struct measures measures = { 0 };
	bool has_negative_values = false;

	ARRAY_EACH(node, all_nodes)
		has_negative_values |= (*node)->self[QUANTITY_VALUE] < 0;
	for (size_t i = 0; i < tree->quantity_count; i++)
		if (tree->quantity_names[i] && !(i == QUANTITY_VALUE && has_negative_values))
			measures.quantities[measures.count++] = i;
	return measures;
}

static void begin_table(const struct tree *tree, const struct measures *measures,
			struct column *columns, struct document *document)
{
	size_t count = COUNT_OF(frame_columns);

	memcpy(columns, frame_columns, sizeof(frame_columns));
	for (size_t i = 0; i < measures->count; i++) {
		const char *name = tree->quantity_names[measures->quantities[i]];
		enum style style = counts_event_is_time(name) ? STYLE_NS : STYLE_AMOUNT;

		columns[count++] = (struct column)COLUMN(
			name, name,
			measures->quantities[i] == QUANTITY_TIME ? STYLE_DURATION : style, 0);
	}
	document_begin_table(document, (struct table){ "frames", columns, count, false });
}

static void frame_add(struct frame *frame, const struct measures *measures,
		      const struct tree_node *node)
{
	ARRAY_ADD(&frame->nodes, node);
	frame->calls += node->self[QUANTITY_CALLS];
	for (size_t i = 0; i < measures->count; i++)
		frame->total[i] += node->total[measures->quantities[i]];
}

static bool is_region(const struct tree_node *node)
{
	return node->definition && node->definition->function->is_region;
}

static const char *kind_of(const struct tree_node *node)
{
	if (!node->definition)
		return node->subject == node->name ? "caller" : "group";
	return is_region(node) ? "region" : "function";
}

static void print_frame(const struct measures *measures, const struct frame *frame,
			struct document *document)
{
	const struct tree_node *node = frame->example;
	struct datum data[MOST_COLUMNS] = {
		datum_count(frame->depth),
		datum_text(node ? node->name : "all recorded calls"),
		datum_text(node ? kind_of(node) : "group"),
		datum_number(round(frame->calls)),
	};

	for (size_t i = 0; i < measures->count; i++)
		data[COUNT_OF(frame_columns) + i] = datum_number(round(frame->total[i]));
	if (node && (node->is_bound || node->is_estimate))
		data[COUNT_OF(frame_columns)].mark = node->is_bound ? MARK_BOUND : MARK_ESTIMATE;
	document_row(document, data);
}

/* Backwards, since the last that is pending comes first. */
static int compare_nodes(const void *left_node, const void *right_node)
{
	const struct tree_node *left = *(const struct tree_node *const *)left_node;
	const struct tree_node *right = *(const struct tree_node *const *)right_node;

	return strverscmp(right->name, left->name) ?:
	       COMPARE(is_region(right), is_region(left)) ?:
	       COMPARE(right->is_recursive, left->is_recursive);
}

static bool is_wide(const struct measures *measures, const struct frame *frame,
		    const struct frame *root, double least_share)
{
	for (size_t i = 0; i < measures->count; i++)
		if (frame->total[i] > least_share * root->total[i])
			return true;
	return !least_share;
}

static void list_all_nodes(const node_array *roots, node_array *nodes)
{
	ARRAY_EACH(root, roots)
		ARRAY_ADD(nodes, *root);
	for (size_t i = 0; i < nodes->count; i++)
		ARRAY_EACH(child, &nodes->items[i]->children)
			ARRAY_ADD(nodes, *child);
}

static void add_children(const struct measures *measures, const struct frame *frame,
			 frame_array *pending)
{
	AUTO_ARRAY node_array children = { 0 };
	struct frame *last = NULL;

	ARRAY_EACH(node, &frame->nodes)
		ARRAY_EACH(child, &(*node)->children)
			ARRAY_ADD(&children, *child);
	ARRAY_SORT(&children, compare_nodes);
	ARRAY_EACH(child, &children) {
		if (!last || compare_nodes(&last->example, child))
			last = ARRAY_ADD(pending, (struct frame){ .depth = frame->depth + 1,
								  .example = *child });
		frame_add(last, measures, *child);
	}
}

void flame_print(const struct tree *tree, const node_array *roots, size_t most_frames,
		 struct document *document)
{
	AUTO_ARRAY frame_array pending = { 0 };
	AUTO_ARRAY node_array all_nodes = { 0 };
	struct column columns[MOST_COLUMNS];
	struct frame root = { 0 };

	list_all_nodes(roots, &all_nodes);

	const struct measures measures = measures_of(tree, &all_nodes);
	const double least_share = all_nodes.count > most_frames ? 1.0 / (double)most_frames : 0;

	ARRAY_EACH(node, roots)
		frame_add(&root, &measures, *node);
	ARRAY_ADD(&pending, root);
	begin_table(tree, &measures, columns, document);
	while (pending.count) {
		struct frame frame = pending.items[--pending.count];

		if (!frame.depth || is_wide(&measures, &frame, &root, least_share)) {
			print_frame(&measures, &frame, document);
			add_children(&measures, &frame, &pending);
		}
		ARRAY_FREE(&frame.nodes);
	}
	document_end_table(document);
}
