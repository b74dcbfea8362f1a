/* What depends on a thread's paths: the time spent in children, and recursion. */
#include "tally/tally_steps.h"

struct nesting {
	struct tally *tally;
	struct step *steps;
	struct map children;   /* by parent and the catalog's function number */
	struct map open_calls; /* 1 + how often each function is on the current path */
	bool has_unfinished_calls;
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
		step->function = translation_definition(&tally->translation, results->catalog,
							record->subject)
					 ->function;
		step->parent = record->record.id;
		step->is_recursive = record->record.flags == PATH_RECURSIVE;
		step->next_sibling = parent->first_child;
		parent->first_child = number;
		map_set(&nesting->children, map_pair(step->parent, record->subject), number);
	}
}

/* As the fold has it, one recursive step replaces another. */
static uint32_t find_own_path(const struct nesting *nesting, const struct group *group)
{
	uint32_t function = group->record->definition;
	uint32_t path = map_get(&nesting->children, map_pair(group->call_path, function));

	if (path || !nesting->steps[group->call_path].is_recursive)
		return path;
	path = map_get(&nesting->children,
		       map_pair(nesting->steps[group->call_path].parent, function));
	return nesting->steps[path].is_recursive ? path : 0;
}

static void add_opening_calls(struct step *step, const struct group *group)
{
	step->returned += group->returned;
	step->unfinished += (double)group->untimed[CELL_UNFINISHED];
	step->opening_ticks += group->all_ticks;
	step->first_opening_ticks += step->parent == group->call_path ? group->all_ticks : 0;
	step->claimed_net_ticks += group->child_net_ticks;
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
		step->inner_net_ticks += group->net_ticks;
		add_opening_calls(&nesting->steps[group->own_path], group);
		nesting->has_unfinished_calls |= group->untimed[CELL_UNFINISHED] != 0;
	}
}

static double children_ticks(const struct nesting *nesting, const struct group *group)
{
	const struct step *own = &nesting->steps[group->own_path];

	if (!group->own_path)
		return group->child_net_ticks -
		       group->child_calls *
			       translation_probe_ticks(&nesting->tally->translation, PROBE_PLAIN);
	/* A skipped call's children are in no cell of its own, so the path's are shared out. */
	if (nesting->tally->has_skipped_calls)
		return own->opening_ticks > 0 ? (1 - own->unreturned_share) * own->inner_ticks *
							group->all_ticks / own->opening_ticks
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
			step->path = registry_path(
				tally->translation.registry, nesting->steps[step->parent].path,
				step->function, times_open(nesting, step->function));
		count_open(nesting, step->function, 1);
	}
	for (uint32_t next = step->first_group; next;) {
		struct group *group = &tally->groups.items[next - 1];

		group->is_recursive = times_open(nesting, group->site->definition->function);
		group->outermost_share = !group->is_recursive;
		if (group->is_recursive && nesting->has_unfinished_calls)
			group->outermost_share = outermost_share(nesting->steps, group);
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
	pass_up_unreturned(tally, steps);
	walk(&nesting);
	map_deinit(&nesting.children);
	map_deinit(&nesting.open_calls);
}
