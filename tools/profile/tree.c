#include "profile/tree.h"
#include "base/map.h"
#include "profile/profile.h"
#include <math.h>
#include <string.h>

/*
 * Self figures are first worked out for every path, as a whole_node. Each is then added to the node
 * that shows it: its own, or the nearest selected one around it if its function is not selected.
 */
struct builder {
	struct profile *profile;
	struct tree *tree;
	const struct tree_split *split; /* or NULL */

	struct map selected;	   /* a definition, by the number of its function */
	struct intern_table whole; /* of struct whole_node */
	struct map callers;	   /* their nodes, by caller_key() */
};

struct whole_node {
	const void *group;
	const struct path *path;

	struct tree_node *shown; /* itself, or else the nearest selected node around it */
	double self[];
};

static struct tree_node *node_below(struct tree *tree, struct tree_node *parent,
				    const void *subject, bool is_recursive)
{
	struct tree_node key = { .parent = parent,
				 .subject = subject,
				 .is_recursive = is_recursive };
	bool is_new;
	struct tree_node *node =
		intern_item(&tree->nodes, &key, offsetof(struct tree_node, name),
			    sizeof(key) + 2 * tree->quantity_count * sizeof(double), &is_new);

	node->total = node->self + tree->quantity_count;
	if (is_new && parent)
		ARRAY_ADD(&parent->children, node);
	return node;
}

static struct tree_node *group_node(struct builder *builder, const void *group)
{
	struct tree_node *node = tree_node_at(builder->tree, 0);

	if (group)
		node = node_below(builder->tree, node, group, false);
	if (group && !node->name) {
		AUTO_FREE char *name = builder->split->name_group(builder->profile, group);

		node->name = registry_string(&builder->profile->registry, name);
	}
	return node;
}

static struct tree_node *step_down(struct builder *builder, struct tree_node *from,
				   const struct path *path)
{
	const struct definition *definition =
		map_get_pointer(&builder->selected, path->function->number);

	if (!definition)
		return from;

	struct tree_node *node =
		node_below(builder->tree, from, path->function, path->is_recursive);

	node->name = path->function->name;
	node->definition = definition;
	return node;
}

static struct whole_node *whole_node(struct builder *builder, const void *group,
				     const struct path *path)
{
	struct whole_node key = { .group = group, .path = path };

	return intern_item(&builder->whole, &key, offsetof(struct whole_node, shown),
			   sizeof(key) + builder->tree->quantity_count * sizeof(double), NULL);
}

/* Without recursion, since a damaged trace's paths may be millions deep. */
static struct whole_node *placed_node(struct builder *builder, const void *group,
				      const struct path *path)
{
	AUTO_ARRAY ARRAY(struct whole_node *) pending = { 0 };
	struct whole_node *at = whole_node(builder, group, path);

	for (; !at->shown && at->path; at = whole_node(builder, group, at->path->parent))
		ARRAY_ADD(&pending, at);
	if (!at->shown)
		at->shown = group_node(builder, group);
	while (pending.count) {
		struct whole_node *next = pending.items[--pending.count];

		next->shown = step_down(builder, at->shown, next->path);
		at = next;
	}
	return at;
}

struct parts tree_parts(const struct tree_split *split, const struct origin *origin,
			bool is_recursive)
{
	struct part part = { .subject = origin->enclosing, .number = is_recursive };

	if (split && split->group_of)
		part.kind = (uintptr_t)split->group_of(origin);
	else if (split && split->wants_sites)
		part.kind = (uintptr_t)origin->site;
	else if (split && split->wants_values)
		part.kind = (uintptr_t)origin->values;
	return (struct parts){ { part, { .subject = origin->stack } } };
}

double tree_row_inclusive(const struct row *row, size_t quantity)
{
	const struct figures *figures = &row->figures;

	if (quantity == QUANTITY_TIME)
		return figures->sum;
	if (quantity == QUANTITY_CALLS)
		return (double)figures->calls;
	if (quantity == QUANTITY_VALUE)
		return figures->values.amount;
	return figures->counters ? figures->counters->events[quantity - QUANTITY_FIRST_EVENT].sum
				 : 0;
}

static const void *group_of_row(const struct builder *builder, const struct row *row)
{
	return builder->split && builder->split->group_of
		       ? (const void *)(uintptr_t)row->parts.of[0].kind
		       : NULL;
}

static const struct value *values_of_row(const struct builder *builder, const struct row *row)
{
	return builder->split && builder->split->wants_values
		       ? (const struct value *)(uintptr_t)row->parts.of[0].kind
		       : NULL;
}

static void add_row(struct builder *builder, const struct row *row)
{
	bool wants_sites = builder->split && builder->split->wants_sites;
	const void *group = group_of_row(builder, row);
	const struct path *enclosing = row->parts.of[0].subject;
	const struct path *path = registry_path(&builder->profile->registry, enclosing,
						row->function, row->parts.of[0].number);
	struct whole_node *outer = placed_node(builder, group, enclosing);
	struct whole_node *own = placed_node(builder, group, path);

	own->self[QUANTITY_TIME] += row->figures.sum - row->figures.children_sum;
	for (size_t i = QUANTITY_FIRST_EVENT; i < builder->tree->quantity_count; i++) {
		own->self[i] += tree_row_inclusive(row, i);
		outer->self[i] -= tree_row_inclusive(row, i);
	}
	if (own->shown->subject != row->function)
		return;
	own->shown->is_estimate |= row->figures.is_estimate;
	own->shown->is_bound |= figures_are_bounds(&row->figures);
	own->shown->self[QUANTITY_CALLS] += (double)row->figures.calls;
	own->shown->self[QUANTITY_VALUE] += row->figures.values.amount;
	if (row->figures.values.calls > 0)
		builder->tree->quantity_names[QUANTITY_VALUE] = "value";
	if (wants_sites && !own->shown->parent->definition)
		ARRAY_ADD(&own->shown->site_rows, row);
	if (builder->tree->has_stacks || (builder->split && builder->split->wants_values))
		ARRAY_ADD(&own->shown->stack_rows, row);
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp((*(struct tree_node *const *)left)->name,
			  (*(struct tree_node *const *)right)->name);
}

/* One function's events in one group. */
struct event_debt {
	const void *group;
	const struct function *function;

	double owed; /* by the nodes that stand for it as the caller of cut calls */
	double held; /* by its other nodes */
};

static struct event_debt *debt_of(struct intern_table *debts, const struct whole_node *node)
{
	return INTERN(debts, &((struct event_debt){ node->group, node->path->function, 0, 0 }),
		      owed, NULL);
}

/* The events of a cut call are in some node of its caller. All those give up a like share. */
static void settle_cut_events(struct builder *builder, size_t quantity)
{
	CLEANUP(intern_deinit) struct intern_table debts = { 0 };
	const struct function *marker = builder->profile->registry.cut_marker.function;

	INTERN_EACH(const struct whole_node, node, &builder->whole) {
		if (node->path && node->path->parent && node->path->parent->function == marker)
			debt_of(&debts, node)->owed -= node->self[quantity];
		else if (node->path)
			debt_of(&debts, node)->held += fmax(node->self[quantity], 0);
	}
	INTERN_EACH(struct whole_node, node, &builder->whole) {
		const struct event_debt *debt = node->path ? debt_of(&debts, node) : NULL;

		if (debt && debt->owed > 0)
			node->self[quantity] *= fmax(1 - debt->owed / debt->held, 0);
	}
}

static void add_selves(struct builder *builder)
{
	INTERN_EACH(const struct whole_node, whole, &builder->whole)
		for (size_t i = 0; i < builder->tree->quantity_count && whole->shown->definition;
		     i++)
			whole->shown->self[i] += fmax(whole->self[i], 0);
}

/* ---- Real callers ---- */

static struct tree_node *node_inside(struct builder *builder, struct tree_node *outer,
				     const struct stack_frame *frame)
{
	bool wants_lines = builder->profile->options.wants_lines;
	struct tree_node *node = node_below(
		builder->tree, outer, wants_lines ? (const void *)frame : frame->function, false);

	node->name = frame->function;
	node->frame = wants_lines ? frame : NULL;
	return node;
}

static uint64_t caller_key(const struct tree_node *root, const struct caller *caller)
{
	return word_hash((uintptr_t)root) + (uintptr_t)caller;
}

static struct tree_node *node_of_callers(struct builder *builder, struct tree_node *root,
					 const struct caller *caller)
{
	AUTO_ARRAY ARRAY(const struct caller *) pending = { 0 };
	struct tree_node *node = NULL;

	for (; caller && !(node = map_get_pointer(&builder->callers, caller_key(root, caller)));
	     caller = caller->outer)
		ARRAY_ADD(&pending, caller);
	for (node = node ?: root; pending.count;) {
		caller = pending.items[--pending.count];
		node = node_inside(builder, node, caller->frame);
		map_set_pointer(&builder->callers, caller_key(root, caller), node);
	}
	return node;
}

/* It goes by name, and so is also the node of this function as the caller in other stacks. */
static struct tree_node *node_of_stack(struct builder *builder, const struct tree_node *from,
				       const struct row *row)
{
	struct tree_node *caller =
		node_of_callers(builder, group_node(builder, group_of_row(builder, row)),
				stack_callers(&builder->profile->registry, tree_row_stack(row)));
	struct tree_node *node = node_below(builder->tree, caller, from->name, false);

	node->name = from->name;
	node->definition = from->definition;
	node->is_estimate |= row->figures.is_estimate;
	node->is_bound |= figures_are_bounds(&row->figures);
	return node;
}

/* A value has only its calls' self figures. The calls inside them are not known by value. */
static struct tree_node *node_of_values(struct builder *builder, struct tree_node *function,
					const struct row *row)
{
	const struct value *values = values_of_row(builder, row);

	if (!values)
		return function;

	struct tree_node *node = node_below(builder->tree, function, values, false);

	node->name = value_fields(values)->text;
	node->definition = function->definition;
	return node;
}

/*
 * A node's self is the sum of what its rows surely have, and of a rest that they share by their
 * claims. That is the time in functions which are not selected, and all the events.
 */
struct self_part {
	double sure;
	double claim;
};

static struct self_part self_part_of(const struct row *row, size_t quantity)
{
	const double inclusive = tree_row_inclusive(row, quantity);
	const double children = fmax(row->figures.children_sum, 0);

	if (quantity == QUANTITY_TIME)
		return (struct self_part){ inclusive - children, children };
	return quantity < QUANTITY_FIRST_EVENT ? (struct self_part){ inclusive, 0 }
					       : (struct self_part){ 0, fmax(inclusive, 0) };
}

static void move_to_stacks(struct builder *builder, struct tree_node *node)
{
	const size_t count = builder->tree->quantity_count;
	double per_claim[MAX_QUANTITIES];

	for (size_t i = 0; i < count; i++) {
		double claims = 0;

		ARRAY_EACH(row, &node->stack_rows) {
			node->self[i] -= self_part_of(*row, i).sure;
			claims += self_part_of(*row, i).claim;
		}
		per_claim[i] = claims > 0 ? fmax(node->self[i], 0) / claims : 0;
		node->self[i] = 0;
	}
	ARRAY_EACH(row, &node->stack_rows) {
		struct tree_node *into = node_of_values(
			builder, tree_row_stack(*row) ? node_of_stack(builder, node, *row) : node,
			*row);

		for (size_t i = 0; i < count; i++) {
			struct self_part part = self_part_of(*row, i);
			double amount = part.sure + part.claim * per_claim[i];

			into->self[i] += i == QUANTITY_VALUE ? amount : fmax(amount, 0);
		}
	}
}

static void see_to_stacks(struct builder *builder)
{
	for (size_t i = builder->tree->nodes.items.count; i--;) {
		struct tree_node *node = tree_node_at(builder->tree, i);
		bool is_divided = false;

		ARRAY_EACH(row, &node->stack_rows)
			is_divided |= tree_row_stack(*row) || values_of_row(builder, *row);
		if (!is_divided)
			ARRAY_FREE(&node->stack_rows);
		else if (builder->split)
			move_to_stacks(builder, node);
	}
}

static void drop_emptied_children(struct tree_node *node)
{
	size_t kept = 0;

	ARRAY_EACH(child, &node->children)
		if (!(*child)->stack_rows.count || (*child)->children.count ||
		    (*child)->self[QUANTITY_CALLS] > 0)
			node->children.items[kept++] = *child;
	node->children.count = kept;
}

/* ---- The whole ---- */

static void sum_up(struct tree *tree)
{
	INTERN_EACH(struct tree_node, node, &tree->nodes)
		node->is_estimate |= node->parent && node->parent->is_estimate;
	for (size_t index = tree->nodes.items.count; index--;) {
		struct tree_node *node = tree_node_at(tree, index);

		drop_emptied_children(node);
		ARRAY_SORT(&node->children, compare_names);
		for (size_t i = 0; i < tree->quantity_count; i++) {
			node->total[i] += node->self[i];
			if (node->parent)
				node->parent->total[i] += node->total[i];
		}
	}
}

static void select_functions(struct builder *builder, const struct selection *selection)
{
	struct profile *profile = builder->profile;

	INTERN_EACH(const struct definition, definition, &profile->registry.definitions)
		if (definition_is_in(definition, selection))
			map_set_pointer(&builder->selected, definition->function->number,
					definition);
	if (profile->calls && !builder->selected.table.count)
		profile_warn(profile, "-e '%s' matches none of the functions that were called",
			     selection->text);

	const struct definition *marker = &profile->registry.cut_marker;

	if (marker->function)
		map_set_pointer(&builder->selected, marker->function->number, marker);
}

static void name_quantities(struct tree *tree, const struct profile *profile)
{
	tree->quantity_names[QUANTITY_TIME] = "time";
	tree->quantity_names[QUANTITY_CALLS] = "calls";
	tree->quantity_count = QUANTITY_FIRST_EVENT;
	for (size_t i = 0; i < profile->registry.event_count; i++)
		tree->quantity_names[tree->quantity_count++] = profile->registry.events[i];
}

void tree_build(struct profile *profile)
{
	struct tree *tree = &profile->tree;
	struct builder builder = { .profile = profile,
				   .tree = tree,
				   .split = profile->options.tree_split };

	name_quantities(tree, profile);
	select_functions(&builder, profile->options.tree_selection);
	node_below(tree, NULL, NULL, false);
	ROW_EACH(row, &tree->rows)
		tree->has_stacks |= tree_row_stack(row) != NULL;
	ROW_EACH(row, &tree->rows)
		add_row(&builder, row);
	for (size_t i = QUANTITY_FIRST_EVENT;
	     i < tree->quantity_count && profile->registry.cut_marker.function; i++)
		settle_cut_events(&builder, i);
	add_selves(&builder);
	see_to_stacks(&builder);
	sum_up(tree);
	map_deinit(&builder.callers);
	map_deinit(&builder.selected);
	intern_deinit(&builder.whole);
}

void tree_deinit(struct tree *tree)
{
	for (size_t i = 0; i < tree->nodes.items.count; i++) {
		ARRAY_FREE(&tree_node_at(tree, i)->children);
		ARRAY_FREE(&tree_node_at(tree, i)->site_rows);
		ARRAY_FREE(&tree_node_at(tree, i)->stack_rows);
	}
	intern_deinit(&tree->nodes);
	row_table_deinit(&tree->rows);
}

struct error *tree_find_weight(const struct tree *tree, const char *weight, size_t *quantity)
{
	AUTO_FREE char *known = NULL;

	for (*quantity = 0; *quantity < tree->quantity_count; (*quantity)++) {
		const char *name = tree->quantity_names[*quantity];

		if (name && (!weight || !strcasecmp(name, weight)))
			return NULL;
		if (name)
			words_append(&known, "%s%s", known ? ", " : "", name);
	}
	return error_create("--weight: '%s' was not recorded; there is %s", weight, known);
}
