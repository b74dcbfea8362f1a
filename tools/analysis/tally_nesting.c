/* What depends on a thread's paths: the time spent in children, and recursion. */
#include "analysis/tally_parts.h"

/* One path of the thread. Step 0 is the empty one. */
struct step {
	const struct function *function; /* NULL for the empty path and for a value */
	const struct path *path;
	uint32_t parent;
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t first_group; /* 1 + its index */

	double opening_ticks; /* of the calls that open this path */
	double inner_ticks;   /* of the calls made while it is open */
	double inner_timed;
	double inner_correction_ticks; /* their reported time less their net time */
};

struct nesting {
	struct tally *tally;
	struct step *steps;
	struct map children;   /* by parent and the catalog's function number */
	struct map open_calls; /* 1 + how often each function is on the current path */
};

static void make_steps(struct nesting *nesting)
{
	struct tally *tally = nesting->tally;
	const struct thread_results *results = tally->results;

	for (uint32_t number = 1; number <= results->paths.count; number++) {
		const struct trace_path *record = results->paths.items[number - 1];
		struct step *step = &nesting->steps[number];
		struct step *parent = &nesting->steps[record->record.id];

		if (record->record.flags >= PATH_VALUE)
			continue;
		step->function =
			binding_definition(&tally->binding, results->catalog, record->subject)
				->function;
		step->parent = record->record.id;
		step->next_sibling = parent->first_child;
		parent->first_child = number;
		map_set(&nesting->children, map_pair(step->parent, record->subject), number);
	}
}

static bool is_recursive_step(const struct nesting *nesting, uint32_t path)
{
	return path &&
	       nesting->tally->results->paths.items[path - 1]->record.flags == PATH_RECURSIVE;
}

/* As the fold has it, one recursive step replaces another. */
static uint32_t find_own_path(const struct nesting *nesting, const struct group *group)
{
	uint32_t function = group->record->function;
	uint32_t path = map_get(&nesting->children, map_pair(group->call_path, function));

	if (path || !is_recursive_step(nesting, group->call_path))
		return path;
	path = map_get(&nesting->children,
		       map_pair(nesting->steps[group->call_path].parent, function));
	return is_recursive_step(nesting, path) ? path : 0;
}

static void attach_groups(struct nesting *nesting)
{
	struct tally *tally = nesting->tally;

	ARRAY_EACH(group, &tally->groups) {
		struct step *step = &nesting->steps[group->call_path];

		group->own_path = find_own_path(nesting, group);
		group->next = step->first_group;
		step->first_group = group - tally->groups.items + 1;
		step->inner_ticks += group->all_ticks;
		step->inner_timed += (double)group->timed;
		step->inner_correction_ticks += group->ticks - group->net_ticks;
		nesting->steps[group->own_path].opening_ticks += group->all_ticks;
	}
}

static double children_ticks(const struct nesting *nesting, const struct group *group)
{
	const struct step *own = &nesting->steps[group->own_path];

	if (!group->own_path)
		return group->child_net_ticks -
		       group->child_calls *
			       binding_probe_ticks(&nesting->tally->binding, PROBE_PLAIN);
	/* A skipped call's children are in no cell of its own, so the path's are shared out. */
	if (nesting->tally->has_skipped_calls)
		return own->opening_ticks > 0
			       ? own->inner_ticks * group->all_ticks / own->opening_ticks
			       : 0;
	if (own->inner_timed == 0)
		return group->child_net_ticks;
	return group->child_net_ticks +
	       group->child_calls * own->inner_correction_ticks / own->inner_timed;
}

static uint64_t times_open(const struct nesting *nesting, const struct function *function)
{
	uint64_t stored = map_get(&nesting->open_calls, function->number);

	return stored ? stored - 1 : 0;
}

static void count_open(struct nesting *nesting, const struct function *function, int change)
{
	map_set(&nesting->open_calls, function->number, 1 + times_open(nesting, function) + change);
}

/* The fold knows recursion only of one definition, and a function may have several. */
static void enter(struct nesting *nesting, struct step *step)
{
	struct tally *tally = nesting->tally;

	if (step->function) {
		if (tally->options->wants_tree || tally->options->wants_slowest)
			step->path = directory_path(
				tally->binding.directory, nesting->steps[step->parent].path,
				step->function, times_open(nesting, step->function));
		count_open(nesting, step->function, 1);
	}
	for (uint32_t next = step->first_group; next;) {
		struct group *group = &tally->groups.items[next - 1];

		group->is_recursive = times_open(nesting, group->site->callee->function);
		group->enclosing = step->path;
		group->children_ticks = children_ticks(nesting, group);
		next = group->next;
	}
}

/* Depth first, and without a stack, since a damaged trace's paths may be millions deep. */
static void walk(struct nesting *nesting)
{
	struct step *steps = nesting->steps;

	for (uint32_t at = 0;;) {
		enter(nesting, &steps[at]);

		uint32_t next = steps[at].first_child;

		for (; !next && at; at = steps[at].parent) {
			count_open(nesting, steps[at].function, -1);
			next = steps[at].next_sibling;
		}
		if (!next)
			return;
		at = next;
	}
}

void tally_nest(struct tally *tally)
{
	AUTO_FREE struct step *steps =
		memory_zeroed(tally->results->paths.count + 1, sizeof(*steps));
	struct nesting nesting = { .tally = tally, .steps = steps };

	make_steps(&nesting);
	attach_groups(&nesting);
	walk(&nesting);
	map_deinit(&nesting.children);
	map_deinit(&nesting.open_calls);
}
