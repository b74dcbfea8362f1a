#include "base/map.h"
#include "base/words.h"
#include "export/stack_rows.h"
#include "load/load.h"
#include <math.h>

/* Self figures are worked out on the whole tree, and only then moved to the selected nodes. */
struct builder {
	struct profile *profile;
	struct stacks *stacks;
	const struct stack_split *split;
	bool wants_sites;
	struct map selected;	   /* a definition, by the number of its function */
	struct intern_table whole; /* of struct whole_node */
};

struct whole_node {
	const void *group;
	const struct path *path;

	struct stack_node *shown; /* itself, or else the nearest selected node around it */
	double self[];
};

static struct stack_node *node_below(struct stacks *stacks, struct stack_node *parent,
				     const void *subject, bool is_recursive)
{
	struct stack_node key = { .parent = parent,
				  .subject = subject,
				  .is_recursive = is_recursive };
	bool is_new;
	struct stack_node *node =
		intern_item(&stacks->nodes, &key, offsetof(struct stack_node, name),
			    sizeof(key) + 2 * stacks->quantity_count * sizeof(double), &is_new);

	node->total = node->self + stacks->quantity_count;
	if (is_new && parent)
		ARRAY_ADD(&parent->children, node);
	return node;
}

static struct stack_node *group_node(struct builder *builder, const void *group)
{
	struct stack_node *node = stacks_node(builder->stacks, 0);

	if (group)
		node = node_below(builder->stacks, node, group, false);
	if (group && !node->name) {
		AUTO_FREE char *name = builder->split->name_group(builder->profile, group);

		node->name = registry_string(&builder->profile->registry, name);
	}
	return node;
}

static struct stack_node *step_down(struct builder *builder, struct stack_node *from,
				    const struct path *path)
{
	const struct definition *definition =
		map_get_pointer(&builder->selected, path->function->number);

	if (!definition)
		return from;

	struct stack_node *node =
		node_below(builder->stacks, from, path->function, path->is_recursive);

	node->name = path->function->name;
	node->definition = definition;
	return node;
}

static struct whole_node *whole_node(struct builder *builder, const void *group,
				     const struct path *path)
{
	struct whole_node key = { .group = group, .path = path };

	return intern_item(&builder->whole, &key, offsetof(struct whole_node, shown),
			   sizeof(key) + builder->stacks->quantity_count * sizeof(double), NULL);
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

static bool is_open(const struct path *path, const struct function *function)
{
	while (path && path->function != function)
		path = path->parent;
	return path;
}

static void add_row(struct builder *builder, const struct row *row)
{
	const struct path *enclosing = stack_row_enclosing(row);
	const struct path *path = registry_path(&builder->profile->registry, enclosing,
						row->function, is_open(enclosing, row->function));
	struct whole_node *outer = placed_node(builder, stack_row_group(row), enclosing);
	struct whole_node *own = placed_node(builder, stack_row_group(row), path);

	own->self[QUANTITY_TIME] += row->figures.sum - row->figures.children_sum;
	for (size_t i = QUANTITY_FIRST_EVENT; i < builder->stacks->quantity_count; i++) {
		own->self[i] += stack_row_inclusive(row, i);
		outer->self[i] -= stack_row_inclusive(row, i);
	}
	if (own->shown->subject != row->function)
		return;
	own->shown->self[QUANTITY_CALLS] += (double)row->figures.calls;
	own->shown->self[QUANTITY_VALUE] += row->figures.values.sum;
	if (row->figures.values.calls > 0)
		builder->stacks->quantity_names[QUANTITY_VALUE] = "value";
	if (builder->wants_sites && !own->shown->parent->definition)
		ARRAY_ADD(&own->shown->site_rows, row);
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp((*(struct stack_node *const *)left)->name,
			  (*(struct stack_node *const *)right)->name);
}

static void sum_up(struct builder *builder)
{
	struct stacks *stacks = builder->stacks;

	ARRAY_EACH(each, &builder->whole.items) {
		const struct whole_node *whole = *each;

		for (size_t i = 0; i < stacks->quantity_count && whole->shown->definition; i++)
			whole->shown->self[i] += fmax(whole->self[i], 0);
	}
	for (size_t index = stacks->nodes.items.count; index--;) {
		struct stack_node *node = stacks_node(stacks, index);

		ARRAY_SORT(&node->children, compare_names);
		for (size_t i = 0; i < stacks->quantity_count; i++) {
			node->total[i] += node->self[i];
			if (node->parent)
				node->parent->total[i] += node->total[i];
		}
	}
}

static void select_functions(struct builder *builder, const struct selection *selection)
{
	struct profile *profile = builder->profile;

	ARRAY_EACH(each, &profile->registry.definitions.items) {
		const struct definition *definition = *each;

		if (selection_includes(selection, definition->symbol, definition->function->name,
				       definition->object ? definition->object->path : ""))
			map_set_pointer(&builder->selected, definition->function->number,
					definition);
	}
	if (profile->calls && !builder->selected.table.count)
		profile_warn(profile, "-e '%s' matches none of the functions that were called",
			     selection->text);
}

static void name_quantities(struct stacks *stacks, const struct profile *profile)
{
	stacks->quantity_names[QUANTITY_TIME] = "time";
	stacks->quantity_names[QUANTITY_CALLS] = "calls";
	stacks->quantity_count = QUANTITY_FIRST_EVENT;
	for (size_t i = 0; i < profile->registry.event_count; i++)
		stacks->quantity_names[stacks->quantity_count++] = profile->registry.events[i];
}

struct error *stacks_load(const struct export_job *job, bool wants_sites, struct profile **profile,
			  struct stacks *stacks)
{
	struct builder builder = { .stacks = stacks,
				   .split = stack_split_for(job->options.split, wants_sites),
				   .wants_sites = wants_sites };
	struct profile_options options = job->options;

	if (!builder.split)
		return error_create("--by: stacks are grouped by thread, process or rank");
	options.split = &builder.split->split;
	options.selection = NULL;
	options.wants_tree = true;

	struct error *error = profile_load(job->traces, job->trace_count, &options, profile);

	if (error)
		return error;
	builder.profile = *profile;
	name_quantities(stacks, *profile);
	select_functions(&builder, job->options.selection);
	node_below(stacks, NULL, NULL, false);
	for (size_t i = 0; i < row_table_count(&(*profile)->rows); i++)
		add_row(&builder, row_table_at(&(*profile)->rows, i));
	sum_up(&builder);
	map_deinit(&builder.selected);
	intern_deinit(&builder.whole);
	return NULL;
}

void stacks_deinit(struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->nodes.items.count; i++) {
		ARRAY_FREE(&stacks_node(stacks, i)->children);
		ARRAY_FREE(&stacks_node(stacks, i)->site_rows);
	}
	intern_deinit(&stacks->nodes);
}

struct error *stacks_find_weight(const struct stacks *stacks, const char *weight, size_t *quantity)
{
	AUTO_FREE char *known = NULL;

	for (*quantity = 0; *quantity < stacks->quantity_count; (*quantity)++) {
		const char *name = stacks->quantity_names[*quantity];

		if (name && (!weight || !strcasecmp(name, weight)))
			return NULL;
		if (name)
			words_append(&known, "%s%s", known ? ", " : "", name);
	}
	return error_create("--weight: '%s' was not recorded; there is %s", weight, known);
}
