/* The page's flame graph: nodes in drawing order, each as [depth, name, calls, totals...]. */
#include "export/html_page.h"
#include "export/stacks.h"
#include "profile/counts.h"

struct step {
	const struct tree_node *node;
	size_t depth;
};

/* A sum of values can be negative, and so has no width. */
static bool is_drawn(const struct tree *tree, size_t quantity)
{
	return tree->quantity_names[quantity] && quantity != QUANTITY_VALUE;
}

static void put_quantity(struct html_page *page, const char *name, size_t quantity)
{
	struct column column = COLUMN(name, name, STYLE_AMOUNT, 0);

	if (quantity == QUANTITY_TIME)
		column.style = STYLE_DURATION;
	else if (counts_event_is_time(name))
		column.style = STYLE_NS;
	html_put_column(page, &column, false);
}

static void put_node(struct html_page *page, const struct tree *tree, struct step step)
{
	json_break(&page->json);
	json_open(&page->json, NULL, '[');
	html_put(page, NULL, datum_count(step.depth));
	html_put(page, NULL, datum_text(step.node->name ? step.node->name : "all recorded calls"));
	html_put(page, NULL,
		 step.node->definition ? datum_count(llround(step.node->self[QUANTITY_CALLS]))
				       : DATUM_NULL);
	for (size_t i = 0; i < tree->quantity_count; i++)
		if (is_drawn(tree, i))
			html_put(page, NULL, datum_count(llround(step.node->total[i])));
	json_close(&page->json, ']');
}

struct error *html_put_flame_graph(struct html_page *page)
{
	AUTO_PROFILE struct profile *profile = NULL;

	AUTO_ARRAY ARRAY(struct step) pending = { 0 };
	struct error *error = stacks_load(page->job, false, &profile);

	if (error)
		return error;
	json_open(&page->json, "measures", '[');
	for (size_t i = 0; i < profile->tree.quantity_count; i++)
		if (is_drawn(&profile->tree, i))
			put_quantity(page, profile->tree.quantity_names[i], i);
	json_close(&page->json, ']');
	json_open(&page->json, "nodes", '[');
	ARRAY_ADD(&pending, (struct step){ tree_node_at(&profile->tree, 0), 0 });
	while (pending.count) {
		struct step step = pending.items[--pending.count];

		put_node(page, &profile->tree, step);
		for (size_t i = step.node->children.count; i--;)
			ARRAY_ADD(&pending,
				  (struct step){ step.node->children.items[i], step.depth + 1 });
	}
	json_close(&page->json, ']');
	return NULL;
}
