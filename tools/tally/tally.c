/*
 * Each thread is tallied in five steps, which tally_thread() at the end of this file takes in turn:
 *
 *  1. Its cells are gathered into groups, one for each site and path.
 *  2. Where cycles were counted, they replace the groups' elapsed ticks.
 *  3. Under sampling, each group is weighted so that its timed calls account for the skipped ones.
 *  4. A walk over the thread's paths finds each group's time in children, and any recursion.
 *  5. The groups and their cells are added to the rows that they belong to.
 */
#include "tally/tally.h"
#include "profile/counts.h"
#include "tally/processes.h"
#include "tally/translation.h"
#include "trace/results.h"
#include <math.h>

/* No fold makes a longer path, and a damaged trace's should not take long. */
#define MAX_STEPS_WALKED 8192

/* The counter readings of a group's timed calls. */
struct group_counts {
	uint64_t calls;	      /* that have readings */
	double nested_probes; /* inside those */
	double ticks;	      /* that those took, as reported; NAN if unknown */
	double sums[TRACE_MAX_COUNTERS];
	uint64_t set_aside_calls;
	double set_aside_net_ticks;
	bool replaces_ticks;
};

/* A group's sampled calls that are too slow to be typical, and so are not multiplied up. */
struct one_offs {
	uint64_t from_ticks; /* They are in the cells from this duration up; 0 if there are none. */
	uint64_t calls;
	double ticks;
};

/* A thread's calls from one site of the trace, with one path open and in one group of values. */
struct group {
	const struct site *site;
	const struct trace_site *record;
	uint32_t path;	    /* as in the cells' keys */
	uint32_t call_path; /* without the value */
	uint32_t own_path;  /* the one that these calls open; 0 if they never had children */
	uint32_t next;	    /* 1 + the index of the next group on the call path */

	uint64_t timed;
	uint64_t untimed[UNTIMED_KINDS];
	double ticks; /* of the timed calls, as reported */
	double net_ticks;
	double child_calls;
	double child_net_ticks;
	struct group_counts *counts; /* NULL unless events were counted */

	struct one_offs one_offs;
	double weight;	 /* the calls that each other timed one stands for */
	double returned; /* These two include the estimates for skipped calls. */
	double all_ticks;
	double children_ticks;

	bool is_recursive;	      /* Its function is already on the path. */
	double outermost_share;	      /* of its time, outside any returned call of its function */
	const struct path *enclosing; /* if a tree or the slowest calls are wanted */
	struct row *row;	      /* NULL unless its function is selected */
	struct row *tree_row;	      /* NULL unless a tree is wanted */
};

struct mean_ticks {
	double calls;
	double ticks;
};

/*
 * What a function's timed calls took in the whole trace. It is the estimate for skipped calls from
 * a site and path at which none was sampled.
 */
struct typical_call {
	struct mean_ticks sampled;
	struct mean_ticks first;
};

struct tally {
	const struct profile_options *options;
	struct translation translation;
	struct tables *tables;
	struct intern_table typical_calls;

	/* The rest describes the current thread. */
	const struct thread_results *results;
	const struct thread *thread;
	ARRAY(struct group) groups;
	struct map group_positions; /* from 1, by path and site */
	bool has_skipped_calls;
};

/* Returns NULL if no cell has this key's path and site. */
static inline struct group *find_group(const struct tally *tally, uint64_t key)
{
	uint64_t position =
		map_get(&tally->group_positions, map_pair(cell_key_path(key), cell_key_site(key)));

	return position ? &tally->groups.items[position - 1] : NULL;
}

/* Whether the cell holds the durations to report. A parent's calls are in two kinds of cell. */
static inline bool holds_durations(const struct tally *tally, const struct trace_cell *cell)
{
	unsigned kind = cell_key_kind(cell->key);

	return kind == CELL_LEAF || kind == (tally->options->is_raw ? CELL_RAW : CELL_NET);
}

static inline double cell_ticks(const struct tally *tally, const struct trace_cell *cell,
				const struct trace_site *site)
{
	return (double)cell->sum -
	       (double)cell->count *
		       translation_probe_ticks(&tally->translation, site->record.flags);
}

static inline bool is_one_off(const struct group *group, const struct trace_cell *cell)
{
	return group->one_offs.from_ticks && cell->min >= group->one_offs.from_ticks;
}

/* Takes the probes' share out of a thread's counter readings, and adds them to rows. */

static double net_reading(const struct tally *tally, const struct group *group, unsigned reading)
{
	return translation_reading(&tally->translation, group->record->record.flags, reading,
				   group->counts->sums[reading], (double)group->counts->calls,
				   group->counts->nested_probes);
}

static void gather_counts(struct group *group, const struct trace_cell *cell)
{
	unsigned kind = cell_key_kind(cell->key);

	if (!group->counts)
		group->counts = memory_zeroed(1, sizeof(*group->counts));
	if (kind == CELL_COUNTED) {
		group->counts->calls += cell->count;
		group->counts->nested_probes += (double)cell->sum;
	} else if (kind == CELL_SET_ASIDE) {
		group->counts->set_aside_calls += cell->count;
		group->counts->set_aside_net_ticks += (double)cell->sum;
	} else if (kind - CELL_READING < TRACE_MAX_COUNTERS) {
		group->counts->sums[kind - CELL_READING] += (double)cell->sum;
	}
}

/* The reported time of the calls that have readings. NAN if the others' cannot be told from it. */
static double counted_ticks(const struct tally *tally, const struct group *group)
{
	const struct group_counts *counts = group->counts;
	double probe_ticks =
		translation_probe_ticks(&tally->translation, group->record->record.flags);

	/* A call that returned on another thread is timed, but neither counted nor set aside. */
	if (counts->calls + counts->set_aside_calls != group->timed)
		return NAN;
	return group->ticks - counts->set_aside_net_ticks +
	       (double)counts->set_aside_calls * probe_ticks;
}

static void use_counted_cycles(struct tally *tally)
{
	const struct translation *translation = &tally->translation;

	ARRAY_EACH(group, &tally->groups) {
		if (!group->counts)
			continue;

		double ticks = group->counts->ticks = counted_ticks(tally, group);

		if (!translation->run->counts_cycles || isnan(ticks) || group->counts->calls == 0)
			continue;
		group->ticks += net_reading(tally, group, translation->cycles_reading) /
					translation->run->unit_per_tick -
				ticks;
		group->counts->replaces_ticks = true;
	}
}

static void add_event(const struct group *group, double sum, double probe_sum,
		      struct event_figures *event)
{
	double calls = group->weight * (double)group->counts->calls;

	event->calls += calls;
	event->sum += group->weight * sum;
	event->probe_sum += group->weight * probe_sum;
	if (!group->is_recursive) {
		event->outermost_calls += calls;
		event->outermost_sum += group->weight * sum;
	}
}

static void add_counts(const struct tally *tally, const struct group *group,
		       struct figures *figures)
{
	const struct translation *translation = &tally->translation;
	const struct group_counts *counts = group->counts;
	struct counter_figures *counters = figures_counters(figures);
	double elapsed_ns = counts->ticks / translation->run->clock.ticks_per_ns.value;

	counters->set_aside_calls +=
		group->timed > counts->calls ? group->timed - counts->calls : 0;
	counters->replace_ticks |= counts->replaces_ticks;
	for (int reading = 0; reading < TRACE_MAX_COUNTERS; reading++) {
		if (translation->events[reading] < 0)
			continue;

		double sum = net_reading(tally, group, reading);
		double probe_sum = counts->sums[reading] - sum;

		add_event(group, sum, probe_sum, &counters->events[translation->events[reading]]);
		if (reading == translation->cpu_time_reading && isfinite(elapsed_ns))
			add_event(group, counts_off_cpu_ns(elapsed_ns, sum, probe_sum), probe_sum,
				  &counters->events[translation->off_cpu_event]);
	}
}

/*
 * Under sampling, the timed calls from one site on one path are used to estimate the skipped calls
 * there. A function's first calls are always timed and are no random sample, so they are left out
 * of that estimate.
 */

struct typical_entry {
	const struct function *function;
	struct typical_call call;
};

static struct typical_call *typical_call_of(struct tally *tally, const struct site *site)
{
	struct typical_entry identity = { .function = site->definition->function };

	return &INTERN(&tally->typical_calls, &identity, call, NULL)->call;
}

static bool is_first_calls(const struct trace_site *site)
{
	return site->record.flags & SITE_FIRST_CALLS;
}

static void find_typical_calls(struct tally *tally, const struct results *results)
{
	ARRAY_EACH(thread, &results->threads) {
		const struct catalog *catalog = (*thread)->catalog;

		ARRAY_EACH(cell, &(*thread)->cells) {
			if (!holds_durations(tally, *cell))
				continue;

			uint32_t number = cell_key_site((*cell)->key);
			const struct trace_site *site = catalog_site(catalog, number);
			struct typical_call *typical = typical_call_of(
				tally, translation_site(&tally->translation, catalog, number));
			struct mean_ticks *mean =
				is_first_calls(site) ? &typical->first : &typical->sampled;

			mean->calls += (double)(*cell)->count;
			mean->ticks += cell_ticks(tally, *cell, site);
		}
	}
}

static uint64_t place_of(const struct group *group)
{
	return map_pair(group->call_path, group->site->number);
}

static void add_to(struct map *counts, const struct group *group, uint64_t calls)
{
	if (calls)
		map_set(counts, place_of(group), map_get(counts, place_of(group)) + calls);
}

static void guess_skipped_calls(struct tally *tally, struct group *group)
{
	const struct typical_call *typical = typical_call_of(tally, group->site);
	const struct mean_ticks *mean =
		typical->sampled.calls > 0 ? &typical->sampled : &typical->first;
	double calls = (double)group->untimed[CELL_SKIPPED];

	if (mean->calls > 0) {
		group->returned += calls;
		group->all_ticks += calls * mean->ticks / mean->calls;
	}
}

static uint64_t typical_samples(const struct group *group)
{
	return is_first_calls(group->record) ? 0 : group->timed - group->one_offs.calls;
}

static void weigh_groups(struct tally *tally)
{
	AUTO_MAP struct map sampled = { 0 };
	AUTO_MAP struct map skipped = { 0 };

	if (tally->has_skipped_calls) {
		ARRAY_EACH(group, &tally->groups) {
			add_to(&sampled, group, typical_samples(group));
			add_to(&skipped, group, group->untimed[CELL_SKIPPED]);
		}
	}
	ARRAY_EACH(group, &tally->groups) {
		double sampled_calls = (double)map_get(&sampled, place_of(group));

		group->weight = 1;
		if (sampled_calls > 0 && !is_first_calls(group->record))
			group->weight += (double)map_get(&skipped, place_of(group)) / sampled_calls;
		group->returned = group->weight * (double)group->timed -
				  (group->weight - 1) * (double)group->one_offs.calls;
		group->all_ticks =
			group->weight * group->ticks - (group->weight - 1) * group->one_offs.ticks;
		if (sampled_calls == 0 && group->untimed[CELL_SKIPPED])
			guess_skipped_calls(tally, group);
	}
}

/*
 * A sampled call is multiplied by its group's weight, to account for the calls that were skipped.
 * If the sample happened to include a stall, such as a preemption, that product can be far longer
 * than the thread lived. Such a call is a one-off: it is counted once, and the group's other
 * samples account for all the skipped calls.
 */

/*
 * Calls are one-offs only if they are at most this share of the samples, and this many times slower
 * than the rest. That spares coroutines, whose calls overlap and can really add up to more than the
 * thread's life.
 */
#define ONE_OFF_MOST_SHARE 0.1
#define ONE_OFF_LEAST_FACTOR 8
/* A call that claims this share of the thread's life may be why its group exceeds that life. */
#define TIPPING_SHARE 0.1

/* Whether the calls are recursive. Those overlap, so their sum may exceed the thread's life. */
static bool has_itself_open(const struct tally *tally, const struct group *group)
{
	uint32_t at = group->call_path;

	for (int walked = 0; at && walked < MAX_STEPS_WALKED; walked++) {
		const struct trace_path *path = tally->results->paths.items[at - 1];

		if (path->subject == group->record->definition)
			return true;
		at = path->record.id;
	}
	return false;
}

/*
 * Whether one call of this cell, times the group's weight, is longer than the thread lived, or is a
 * large part of why the whole group's estimate is.
 */
static bool is_impossible(const struct tally *tally, const struct group *group,
			  const struct trace_cell *cell)
{
	double life_ticks = (double)(tally->thread->last_ticks - tally->thread->start_ticks);
	double claim_ticks = group->weight * (double)cell->min;
	bool tips_the_group =
		group->all_ticks > life_ticks && claim_ticks > TIPPING_SHARE * life_ticks &&
		(double)cell->min * group->returned > ONE_OFF_LEAST_FACTOR * group->all_ticks;

	return group->weight > 1 && (claim_ticks > life_ticks || tips_the_group) &&
	       (cell_key_kind(cell->key) == CELL_LEAF || !has_itself_open(tally, group));
}

static bool stand_out(struct tally *tally, const struct group *group)
{
	const struct one_offs *one_offs = &group->one_offs;
	struct mean_ticks rest = { (double)(group->timed - one_offs->calls),
				   group->ticks - one_offs->ticks };

	if (rest.calls <= 0)
		rest = typical_call_of(tally, group->site)->first;
	return (double)one_offs->calls <= fmax(ONE_OFF_MOST_SHARE * (double)group->timed, 1) &&
	       (double)one_offs->from_ticks * rest.calls > ONE_OFF_LEAST_FACTOR * rest.ticks &&
	       !(group->counts && group->counts->replaces_ticks);
}

static struct group *group_reporting(const struct tally *tally, const struct trace_cell *cell)
{
	return cell->count && holds_durations(tally, cell) ? find_group(tally, cell->key) : NULL;
}

static void find_one_offs(struct tally *tally)
{
	ARRAY_EACH(cell, &tally->results->cells) {
		struct group *group = group_reporting(tally, *cell);

		if (group && is_impossible(tally, group, *cell) &&
		    (*cell)->min <= group->one_offs.from_ticks - 1)
			group->one_offs.from_ticks = (*cell)->min;
	}
	ARRAY_EACH(cell, &tally->results->cells) {
		struct group *group = group_reporting(tally, *cell);

		if (group && is_one_off(group, *cell)) {
			group->one_offs.calls += (*cell)->count;
			group->one_offs.ticks += cell_ticks(tally, *cell, group->record);
		}
	}
	ARRAY_EACH(group, &tally->groups)
		if (group->one_offs.from_ticks && !stand_out(tally, group))
			group->one_offs = (struct one_offs){ 0 };
}

static void weigh(struct tally *tally)
{
	weigh_groups(tally);
	if (tally->has_skipped_calls) {
		find_one_offs(tally);
		weigh_groups(tally);
	}
}

/* One path of the thread. Step 0 is the empty one. */
struct step {
	const struct function *function; /* NULL for the empty path and for a value */
	const struct path *path;
	uint32_t parent;
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t first_group; /* 1 + its index */
	bool is_recursive;

	/* The calls that open this path */
	double returned;
	double unfinished;
	double opening_ticks;
	double first_opening_ticks; /* of those that come straight from the parent path */
	double claimed_net_ticks;   /* of the timed ones' children */

	/* The calls made while it is open */
	double inner_ticks;
	double inner_net_ticks;
	double inner_timed;
	double inner_correction_ticks; /* their reported time less their net time */
	double unreturned_share;       /* of their time, under calls that never returned */
};

/*
 * A call that never returned has no time of its own, but the calls that returned inside it do.
 * Those belong to the nearest call that did return, and may be the outermost of a recursion.
 */

/*
 * The share of the time inside a path that was spent under calls which never returned. Returned
 * calls record their children's time, and the rest is that share. Under sampling those times are
 * incomplete, so the share is taken from the numbers of calls.
 */
static double unreturned_share(const struct tally *tally, const struct step *step)
{
	if (step->unfinished == 0)
		return 0;
	if (tally->has_skipped_calls || step->opening_ticks <= 0 || step->inner_net_ticks <= 0)
		return step->unfinished / (step->unfinished + step->returned);
	return fmax(1 - step->claimed_net_ticks / step->inner_net_ticks, 0);
}

static void pass_up_unreturned(const struct tally *tally, struct step *steps)
{
	/* A path has a higher number than its parent. */
	for (size_t number = tally->results->paths.count; number; number--) {
		struct step *step = &steps[number];
		struct step *parent = &steps[step->parent];

		step->unreturned_share = unreturned_share(tally, step);
		if (step->is_recursive)
			continue;
		parent->inner_net_ticks += step->unreturned_share * step->inner_net_ticks;
		parent->inner_ticks += step->unreturned_share * step->inner_ticks;
	}
}

static double outermost_share(const struct step *steps, const struct group *group)
{
	const struct function *function = group->site->definition->function;
	double share = 1;
	uint32_t at = group->call_path;

	for (int walked = 0; at && share > 0 && walked < MAX_STEPS_WALKED; walked++) {
		const struct step *step = &steps[at];

		/* Another function's recursive step may have replaced one of this function's. */
		if (step->function == function)
			share *= step->unreturned_share;
		else if (step->is_recursive && step->opening_ticks > 0)
			share *= fmax(step->unreturned_share,
				      step->first_opening_ticks / step->opening_ticks);
		at = step->parent;
	}
	return at ? 0 : fmin(share, 1);
}

/* What depends on a thread's paths: the time spent in children, and recursion. */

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

/*
 * The path that a group's calls open. In the fold, a recursive step replaces a recursive last step.
 */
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
	/*
	 * A skipped call does not record its children's time. So the time of all calls inside the
	 * path is divided among the groups that open it, in proportion to their own time.
	 */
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

/*
 * Recursion is decided here by function. The fold's mark is not enough, because it compares
 * definitions, and a function may have several.
 */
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

static void nest(struct tally *tally)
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

/* Adds a thread's weighed groups, and their cells, to the rows that they belong to. */

static struct row *row_for(struct tally *tally, const struct definition *definition,
			   struct origin origin)
{
	const struct split *split = tally->options->split;

	if (!definition->is_selected)
		return NULL;
	origin.registry = tally->translation.registry;
	return row_table_get(&tally->tables->rows, definition,
			     split ? split->part_of(&origin) : (struct part){ 0 });
}

/* Returns the number of calls. Other traces' threads count into the same function. */
static uint64_t count_calls(struct tally *tally, struct definition *definition, uint64_t timed,
			    const uint64_t untimed[UNTIMED_KINDS])
{
	uint64_t calls = timed;

	for (size_t kind = 0; kind < UNTIMED_KINDS; kind++) {
		calls += untimed[kind];
		if (untimed[kind])
			__atomic_add_fetch(&definition->function->untimed[kind], untimed[kind],
					   __ATOMIC_RELAXED);
	}
	__atomic_add_fetch(&definition->calls, calls, __ATOMIC_RELAXED);
	tally->translation.run->calls += calls;
	return calls;
}

static void add_sums(const struct tally *tally, const struct group *group, uint64_t calls,
		     struct figures *figures)
{
	const struct run *run = tally->translation.run;
	double sum = group->all_ticks * run->unit_per_tick;

	figures->calls += calls;
	figures->timed += group->timed;
	figures->returned += group->returned;
	figures->sum += sum;
	figures->outermost_sum += group->outermost_share * sum;
	figures->children_sum += group->children_ticks * run->unit_per_tick;
	figures->clock_step = fmax(figures->clock_step, run->step_ticks * run->unit_per_tick);
	figures->is_estimate |= group->weight != 1 || group->untimed[CELL_SKIPPED];
	figures->children_are_estimates |= tally->has_skipped_calls && group->own_path;
	if (group->counts)
		add_counts(tally, group, figures);
}

static const struct trace_path *value_of(const struct tally *tally, const struct group *group)
{
	return group->path != group->call_path ? tally->results->paths.items[group->path - 1]
					       : NULL;
}

static struct row *tree_row_for(struct tally *tally, const struct definition *definition,
				struct origin origin, bool is_recursive)
{
	return row_table_get(&tally->tables->tree_rows, definition,
			     tree_part(tally->options->tree_split, &origin, is_recursive));
}

static void add_group(struct tally *tally, struct group *group)
{
	struct definition *definition = group->site->definition;
	uint64_t calls = count_calls(tally, definition, group->timed, group->untimed);
	struct origin origin = { .process = tally->thread->process,
				 .thread = tally->thread,
				 .site = group->site,
				 .enclosing = group->enclosing,
				 .value = value_of(tally, group) };

	if (!calls)
		return;
	group->row = row_for(tally, definition, origin);
	if (group->row)
		add_sums(tally, group, calls, &group->row->figures);
	if (tally->options->wants_tree) {
		group->tree_row = tree_row_for(tally, definition, origin, group->is_recursive);
		add_sums(tally, group, calls, &group->tree_row->figures);
	}
}

/* Exact for up to two calls. More are taken to be spread evenly, as far as their mean allows. */
static double variance_within(const struct trace_cell *cell)
{
	double mean = (double)cell->sum / (double)cell->count;
	double width = (double)(cell->max - cell->min);
	double largest = fmax((mean - (double)cell->min) * ((double)cell->max - mean), 0);

	return cell->count <= 2 ? largest : fmin(largest, width * width / 12);
}

static void add_durations(const struct tally *tally, const struct group *group,
			  const struct trace_cell *cell)
{
	double scale = tally->translation.run->unit_per_tick;
	double probe_ticks =
		translation_probe_ticks(&tally->translation, group->record->record.flags);
	double weight = is_one_off(group, cell) ? 1 : group->weight;
	struct bin bin = {
		.calls = weight * (double)cell->count,
		.sum = weight * cell_ticks(tally, cell, group->record) * scale,
		.min = ((double)cell->min - probe_ticks) * scale,
		.max = ((double)cell->max - probe_ticks) * scale,
	};

	histogram_add(&group->row->figures.histogram, bin,
		      cell->min == cell->max ? 0 : variance_within(cell) * scale * scale);
	if (weight > 1 && !group->is_recursive) {
		double deviation = bin.sum / bin.calls - scale * group->all_ticks / group->returned;

		group->row->figures.total_variance +=
			bin.calls * (weight - 1) * deviation * deviation;
	}
}

static void add_values(const struct group *group, const struct trace_cell *cell)
{
	struct value_figures values = { group->weight * (double)cell->count,
					group->weight * (double)(int64_t)cell->sum,
					(int64_t)cell->min, (int64_t)cell->max };

	if (group->row)
		value_figures_merge(&group->row->figures.values, &values);
	if (group->tree_row)
		value_figures_merge(&group->tree_row->figures.values, &values);
}

static void add_cell(const struct tally *tally, const struct trace_cell *cell)
{
	const struct group *group = find_group(tally, cell->key);

	if (!group || !cell->count)
		return;
	if (cell_key_kind(cell->key) == CELL_VALUES)
		add_values(group, cell);
	else if (group->row && holds_durations(tally, cell))
		add_durations(tally, group, cell);
}

static void add_slow_call(const struct tally *tally, const struct trace_slow *slow)
{
	const struct group *group = find_group(tally, slow->key);

	if (!group || !group->row)
		return;

	struct fold_call folded = {
		.start_ticks = slow->start_ticks,
		.raw_ticks = slow->raw_ticks,
		.net_ticks = slow->net_ticks,
		.value = slow->value,
		.depth = group->enclosing ? group->enclosing->depth : 0,
		.kind = cell_key_kind(slow->key) == CELL_NET ? CELL_NET : CELL_LEAF,
		.has_value = value_of(tally, group),
	};
	struct call call = translation_call(&tally->translation, group->record, &folded);

	call.thread = tally->thread;
	call.site = group->site;
	call.enclosing = group->enclosing;
	row_offer_slow_call(group->row, &call);
}

static void add_to_rows(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups)
		add_group(tally, group);
	ARRAY_EACH(cell, &tally->results->cells)
		add_cell(tally, *cell);
	if (tally->options->wants_slowest)
		ARRAY_EACH(slow, &tally->results->slow_calls)
			add_slow_call(tally, *slow);
}

/* Forked children count into their parent's record, so only a catalog's own records are read. */
static void add_unlogged_calls(struct tally *tally, const struct catalog *catalog)
{
	ARRAY_EACH(record, &catalog->definitions.own) {
		uint64_t calls = ((const struct trace_definition *)*record)->unlogged_calls;

		if (!calls)
			continue;

		struct definition *definition =
			translation_definition(&tally->translation, catalog, (*record)->id);
		struct origin origin = { .process = translation_process(&tally->translation,
									catalog) };
		struct row *row = row_for(tally, definition, origin);

		count_calls(tally, definition, 0,
			    (uint64_t[UNTIMED_KINDS]){ [UNTIMED_UNLOGGED] = calls });
		if (row)
			row->figures.calls += calls;
		if (tally->options->tree_split)
			tree_row_for(tally, definition, origin, false)->figures.calls += calls;
	}
}

static struct group *begin_group(struct tally *tally, uint64_t key)
{
	const struct thread_results *results = tally->results;
	uint32_t path = cell_key_path(key);
	uint32_t site = cell_key_site(key);

	map_set(&tally->group_positions, map_pair(path, site), tally->groups.count + 1);
	return ARRAY_ADD(&tally->groups, (struct group){
						 .site = translation_site(&tally->translation,
									  results->catalog, site),
						 .record = catalog_site(results->catalog, site),
						 .path = path,
						 .call_path = results_call_path(results, path),
					 });
}

static void gather_cell(struct tally *tally, const struct trace_cell *cell)
{
	struct group *group = find_group(tally, cell->key) ?: begin_group(tally, cell->key);
	unsigned kind = cell_key_kind(cell->key);

	if (holds_durations(tally, cell))
		group->ticks += cell_ticks(tally, cell, group->record);
	if (kind == CELL_NET) {
		const struct trace_parent_cell *parent = (const struct trace_parent_cell *)cell;

		group->child_calls += (double)parent->child_calls;
		group->child_net_ticks += (double)parent->child_ticks;
	}
	if (kind == CELL_LEAF || kind == CELL_NET) {
		group->timed += cell->count;
		group->net_ticks += (double)cell->sum;
	} else if (kind <= CELL_LAST_CALL_KIND) {
		group->untimed[kind] += cell->count;
		tally->has_skipped_calls |= kind == CELL_SKIPPED;
	} else if (kind >= CELL_SET_ASIDE) {
		gather_counts(group, cell);
	} else if (kind == CELL_UNMATCHED_END) {
		__atomic_add_fetch(&group->site->definition->function->unmatched_ends, cell->count,
				   __ATOMIC_RELAXED);
	}
}

static void tally_thread(struct tally *tally, const struct thread_results *results)
{
	struct thread *thread =
		translation_thread(&tally->translation, results->catalog, &results->record);

	thread->overhead_ticks += results->record.overhead_ticks;
	tally->thread = thread;
	tally->results = results;
	tally->groups.count = 0;
	tally->has_skipped_calls = false;
	ARRAY_EACH(cell, &results->cells)
		gather_cell(tally, *cell);
	use_counted_cycles(tally);
	weigh(tally);
	nest(tally);
	add_to_rows(tally);
	ARRAY_EACH(group, &tally->groups)
		free(group->counts);
	map_deinit(&tally->group_positions);
}

void tally_trace(struct profile *profile, struct trace *trace, struct run *run,
		 struct tables *tables)
{
	struct tally tally = { .options = &profile->options, .tables = tables };
	struct results results;

	results_read(trace, &results);
	run_describe(run, trace, &profile->registry);
	run->losses[LOSS_CALLS] += results.lost_calls;
	run->start_ns = (double)(int64_t)(run->start_realtime_ns - profile->start_realtime_ns);
	translation_init(&tally.translation, &profile->registry, trace, run,
			 profile->options.is_raw);
	run->counts_cycles = profile->unit == UNIT_CYCLES && tally.translation.cycles_reading >= 0;

	processes_read(&tally.translation, &results);
	if (run->sample_period > 1)
		find_typical_calls(&tally, &results);
	ARRAY_EACH(thread, &results.threads)
		tally_thread(&tally, *thread);
	ARRAY_EACH(catalog, &trace->catalogs) {
		translation_add_findings(&tally.translation, *catalog);
		add_unlogged_calls(&tally, *catalog);
	}
	run_measure(run, trace);

	ARRAY_FREE(&tally.groups);
	intern_deinit(&tally.typical_calls);
	translation_deinit(&tally.translation);
	results_deinit(&results);
}
