/*
 * Each thread is tallied in six steps, which tally_thread() at the end of this file takes in turn:
 *
 *  1. Its cells are gathered into groups, one for each site, path and rarity.
 *  2. Where cycles were counted, they replace the groups' elapsed ticks.
 *  3. Each group is weighted so that its timed calls account for the skipped ones.
 *  4. A walk over the thread's paths finds each group's time in children, and any recursion.
 *  5. Estimates are fitted into the calls around them, and what is only a bound is marked.
 *  6. The groups and their cells are added to the rows that they belong to.
 */
#include "tally/tally.h"
#include "base/apportion.h"
#include "base/now.h"
#include "profile/counts.h"
#include "tally/clip.h"
#include "tally/insides.h"
#include "tally/open_calls.h"
#include "tally/processes.h"
#include "tally/stacks.h"
#include "tally/translation.h"
#include "tally/values.h"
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

struct some_calls {
	double calls;
	double ticks;
};

/*
 * One function's skipped calls in the thread, and the timed ones that were drawn from among them.
 */
struct pool {
	uint64_t skipped; /* and not yet given to a group */
	double shares;	  /* of those, that the groups claim */
	bool has_draws;
	ARRAY(const struct trace_cell *) drawn_cells;
	ARRAY(const struct trace_cell *) trial_cells;
	double stub_ticks;	/* what skipping one call cost */
	uint64_t one_off_ticks; /* A drawn call from this length up stands only for itself; 0 if
				   none does. */
};

/* A thread's calls from one site of the trace, with one path open and in one group of values. */
struct group {
	const struct site *site;
	const struct trace_site *record;
	uint32_t path;	    /* as in the cells' keys */
	uint32_t call_path; /* the one that their caller opened */
	uint32_t own_path;  /* the one that these calls open; 0 if they never had children */
	unsigned rarity;
	uint32_t next; /* 1 + the index of the next group on the call path */

	uint64_t timed;
	uint64_t untimed[UNTIMED_KINDS];
	double ticks; /* of the timed calls, as reported */
	double net_ticks;
	double child_calls;
	double child_net_ticks;
	double early_ticks;	     /* of the net ones, that surely lie before the window */
	struct group_counts *counts; /* NULL unless events were counted */

	struct some_calls spans; /* between the first and last look inside each */

	struct pool *pool; /* NULL unless some of its function's calls were skipped */
	struct some_calls one_offs;
	double weight;	/* the calls that each other timed one stands for */
	double skipped; /* These three include the estimates for skipped calls. */
	double returned;
	double latency_ticks;
	double stub_share; /* of that, which the stubs of skipped calls inside took */

	/* What its calls cost in place. In a thread that skipped none, that is their latency. */
	double all_ticks;
	double children_ticks;
	double variance;
	double overlap_ticks; /* what has been taken off it for running alongside its neighbours */
	double bound_share;   /* of that cost, which is known only to be at most so much */

	bool is_recursive;	      /* Its function is already on the path. */
	double outermost_share;	      /* of its time, outside any returned call of its function */
	const struct path *enclosing; /* if a tree or the slowest calls are wanted */
	struct row *row;	      /* NULL unless its function is selected */
	struct row *tree_row;	      /* NULL unless a tree is wanted */
};

struct tally {
	const struct profile_options *options;
	struct translation translation;
	struct tables *tables;

	/* The rest describes the current thread. */
	const struct thread_results *results;
	const struct thread *thread;
	struct thread_history history; /* for a window or a timeline */
	ARRAY(struct group) groups;
	struct map group_positions; /* from 1, by path, rarity and site */
	struct intern_table pools;
	bool has_skipped_calls;
	bool has_cut_paths;
};

static inline const struct run_window *window_of(const struct tally *tally)
{
	return &tally->translation.run->window;
}

static inline uint64_t group_key(uint64_t cell_key)
{
	return cell_key >> CELL_SITE_SHIFT;
}

/* Returns NULL if no cell has this key's path, rarity and site. */
static inline struct group *find_group(const struct tally *tally, uint64_t key)
{
	uint64_t position = map_get(&tally->group_positions, group_key(key));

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
	return group->pool && group->pool->one_off_ticks && cell->min >= group->pool->one_off_ticks;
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
 * A function's skipped calls are counted for the thread as a whole. Each drawn call claims a share
 * of them by its rarity, and so they are divided among sites and paths.
 */

struct pool_entry {
	const struct definition *definition;
	struct pool pool;
};

static bool is_drawn(const struct group *group)
{
	return group->rarity && group->rarity != RARITY_GLIMPSED;
}

static uint64_t entered_calls(const struct group *group)
{
	uint64_t calls = group->timed;

	for (size_t kind = 0; kind < UNTIMED_KINDS; kind++)
		calls += kind == CELL_SKIPPED ? 0 : group->untimed[kind];
	return calls;
}

static void make_pools(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups) {
		struct pool_entry identity = { .definition = group->site->definition };

		group->pool = &INTERN(&tally->pools, &identity, pool, NULL)->pool;
		group->pool->skipped += group->untimed[CELL_SKIPPED];
		group->pool->has_draws |= is_drawn(group) && entered_calls(group);
	}
	ARRAY_EACH(cell, &tally->results->cells) {
		const struct group *group = find_group(tally, (*cell)->key);

		if (is_drawn(group) && holds_durations(tally, *cell))
			ARRAY_ADD(&group->pool->drawn_cells, *cell);
		if (cell_key_kind((*cell)->key) == CELL_STUB_COST)
			ARRAY_ADD(&group->pool->trial_cells, *cell);
	}
	/* The countdown has counted the calls that glimpses timed. */
	ARRAY_EACH(group, &tally->groups) {
		if (group->rarity == RARITY_GLIMPSED)
			group->pool->skipped -= group->timed < group->pool->skipped
							? group->timed
							: group->pool->skipped;
	}
}

/*
 * What each of the group's calls claims. Without any draws, the calls that were timed anyway must
 * do.
 */
static double claim_of(const struct group *group)
{
	if (is_drawn(group))
		return ldexp(1, (int)group->rarity) - 1;
	return !group->rarity && !group->pool->has_draws;
}

/* A place where a skipped call was only glimpsed has had at least that one. */
static double shares_of(const struct group *group)
{
	if (group->rarity == RARITY_GLIMPSED)
		return group->spans.calls > 0 && !group->timed;
	return claim_of(group) * ((double)entered_calls(group) - group->one_offs.calls);
}

static double stub_ticks_of(const struct group *group)
{
	return group->pool ? group->skipped * group->pool->stub_ticks : 0;
}

static void weigh_groups(struct tally *tally)
{
	INTERN_EACH(struct pool_entry, entry, &tally->pools)
		entry->pool.shares = 0;
	ARRAY_EACH(group, &tally->groups) {
		if (group->pool)
			group->pool->shares += shares_of(group);
	}
	ARRAY_EACH(group, &tally->groups) {
		const struct pool *pool = group->pool;
		double per_share =
			pool && pool->shares > 0 ? (double)pool->skipped / pool->shares : 0;
		double more = pool ? claim_of(group) * per_share : 0;
		struct some_calls typical = { (double)group->timed - group->one_offs.calls,
					      group->ticks - group->one_offs.ticks };
		/* A skipped call's span is seen without any draw, so it is not multiplied. */
		double unseen_ticks = group->spans.calls > 0
					      ? fmax(typical.ticks - group->spans.ticks, 0)
					      : typical.ticks;

		group->weight = 1 + more;
		group->skipped = pool ? shares_of(group) * per_share : 0;
		group->returned = (double)group->timed + more * typical.calls;
		group->latency_ticks = group->ticks + more * typical.ticks;
		group->all_ticks = group->ticks + more * unseen_ticks +
				   (group->rarity == RARITY_GLIMPSED ? group->spans.ticks : 0);
		group->variance = typical.calls > 0 ? group->weight * more * unseen_ticks *
							      unseen_ticks / typical.calls
						    : 0;
	}
}

/*
 * A drawn call may include a stall, such as an interrupt or a preemption. Multiplied by its weight,
 * that could outweigh all the rest. Such a call is a one-off: it is counted once, and the other
 * draws account for all the skipped calls.
 */

/* One-offs are this few, or one in so many draws, and this many times slower than any other. */
#define FEW_ONE_OFFS 2
#define DRAWS_PER_ONE_OFF 500
#define ONE_OFF_LEAST_FACTOR 4

/* They matter if they claim this share of the thread's life. */
#define ONE_OFF_LEAST_SHARE 0.005

static int compare_slowest_first(const void *left, const void *right)
{
	return COMPARE((*(const struct trace_cell *const *)right)->min,
		       (*(const struct trace_cell *const *)left)->min);
}

static double life_ticks(const struct tally *tally)
{
	return thread_life_ticks(tally->thread);
}

/*
 * Under `auto`, a function that really has long calls stays timed. With a fixed period, a slow draw
 * may be all that shows of them, so it is believed unless the result would outlast the thread.
 */
static void find_one_offs(const struct tally *tally, struct pool *pool)
{
	double draws = 0;
	double ticks = 0;

	ARRAY_EACH(cell, &pool->drawn_cells) {
		draws += (double)(*cell)->count;
		ticks += find_group(tally, (*cell)->key)->weight * (double)(*cell)->sum;
	}
	if (tally->translation.run->sample_period != SAMPLE_AUTO && ticks <= life_ticks(tally))
		return;
	ARRAY_SORT(&pool->drawn_cells, compare_slowest_first);

	double calls = 0;
	double claimed_ticks = 0;

	for (size_t i = 0; i + 1 < pool->drawn_cells.count; i++) {
		const struct trace_cell *cell = pool->drawn_cells.items[i];

		calls += (double)cell->count;
		claimed_ticks += find_group(tally, cell->key)->weight * (double)cell->sum;
		if (calls > fmax(FEW_ONE_OFFS, draws / DRAWS_PER_ONE_OFF) || 2 * calls >= draws)
			return;
		if (cell->min / ONE_OFF_LEAST_FACTOR > pool->drawn_cells.items[i + 1]->max &&
		    claimed_ticks > ONE_OFF_LEAST_SHARE * life_ticks(tally))
			pool->one_off_ticks = cell->min;
	}
}

static void set_one_offs_aside(struct tally *tally, struct pool *pool)
{
	find_one_offs(tally, pool);
	ARRAY_EACH(cell, &pool->drawn_cells) {
		struct group *group = find_group(tally, (*cell)->key);

		if (is_one_off(group, *cell) && !(group->counts && group->counts->replaces_ticks)) {
			group->one_offs.calls += (double)(*cell)->count;
			group->one_offs.ticks += cell_ticks(tally, *cell, group->record);
		}
	}
	ARRAY_FREE(&pool->drawn_cells);
}

#define TRIAL_STANDARD_ERRORS 3

/*
 * Trials are noisy. They overrule the calibration only with a cost that their median surely
 * reaches.
 */
static void price_stub(const struct tally *tally, struct pool *pool)
{
	double trials = 0;

	ARRAY_SORT(&pool->trial_cells, compare_slowest_first);
	ARRAY_EACH(cell, &pool->trial_cells)
		trials += (double)(*cell)->count;

	double rank = trials / 2 + TRIAL_STANDARD_ERRORS * sqrt(trials) / 2 + 1;

	pool->stub_ticks = tally->translation.run->clock.outer_ticks[PROBE_SKIPPED].value;
	ARRAY_EACH(cell, &pool->trial_cells) {
		if ((rank -= (double)(*cell)->count) <= 0) {
			pool->stub_ticks = fmax(pool->stub_ticks, (double)(*cell)->sum /
									  (double)(*cell)->count /
									  STUB_COST_PER_TICK);
			break;
		}
	}
	ARRAY_FREE(&pool->trial_cells);
}

/* Rounds each group's part so that a function's rows add up to its exact count. */
static void hand_out_skipped_calls(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups) {
		struct pool *pool = group->pool;
		struct apportioning rest = { pool->skipped, pool->shares };

		group->untimed[CELL_SKIPPED] += apportion(&rest, shares_of(group));
		pool->skipped = rest.left;
		pool->shares = rest.shares;
	}
}

static void move_skipped_calls(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups) {
		bool stays = group->untimed[CELL_SKIPPED] && group->pool->shares <= 0;

		group->untimed[CELL_SKIPPED] = stays ? group->pool->skipped : 0;
		group->pool->skipped -= group->untimed[CELL_SKIPPED];
	}
	hand_out_skipped_calls(tally);
}

static void weigh(struct tally *tally)
{
	if (tally->has_skipped_calls)
		make_pools(tally);
	weigh_groups(tally);
	if (!tally->has_skipped_calls)
		return;
	INTERN_EACH(struct pool_entry, entry, &tally->pools) {
		set_one_offs_aside(tally, &entry->pool);
		price_stub(tally, &entry->pool);
	}
	weigh_groups(tally);
	/*
	 * Version 1 counted each skipped call under its own site and path, and those counts stay.
	 */
	if (tally->translation.trace->header.version > 1)
		move_skipped_calls(tally);
}

/* What a step costs in place, and how surely. */
struct fit {
	double variance; /* of `opening_ticks` */
	double glimpses;
	bool has_draws;
	double inner_stub_ticks;  /* of the skipped calls directly inside */
	double nested_stub_ticks; /* of those at any depth */

	double self_ticks;
	double below_ticks;	/* of all the steps and leaves inside it */
	double soft_ticks;	/* the part of those that is estimated, and may shrink */
	double factor;		/* by which it does */
	double distorted_ticks; /* of itself and what is inside it */
};

/* One path of the thread. Step 0 is the empty one. */
struct step {
	const struct function *function; /* NULL for the empty path and for a value */
	const struct path *path;
	uint32_t parent;
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t first_group; /* 1 + its index */
	bool is_recursive;
	bool is_cut;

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
	struct fit fit;
};

/*
 * A call that never returned has no time of its own, but the calls that returned inside it do.
 * Those belong to the nearest call that did return, and may be the outermost of a recursion.
 */

/*
 * The share of the time inside a path that was spent under calls which never returned. Returned
 * calls record their children's time, and the rest is that share. Where calls were skipped those
 * times are incomplete, so the share is taken from the numbers of calls.
 */
static double unreturned_share(const struct tally *tally, const struct step *step)
{
	/* To a window, a call that ends after it has not returned. */
	if (window_of(tally)->is_part && step->function && step->opening_ticks <= 0)
		return 1;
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
		if (step->is_recursive || step->is_cut)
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

/* Among the `children`, cut paths have this for their parent. */
#define CUT_PARENT TRACE_MAX_PATHS

static void make_steps(struct nesting *nesting)
{
	struct tally *tally = nesting->tally;
	const struct thread_results *results = tally->results;

	for (uint32_t number = 1; number <= results->paths.count; number++) {
		const struct trace_path *record = results->paths.items[number - 1];
		struct step *step = &nesting->steps[number];
		struct step *parent = &nesting->steps[record->record.id];

		if (path_is_value(record->record.flags) || record->record.flags == PATH_CUT_AGAIN ||
		    record->record.flags == PATH_STACK)
			continue;
		step->function = translation_definition(&tally->translation, results->catalog,
							record->subject)
					 ->function;
		step->parent = record->record.id;
		step->is_recursive = record->record.flags == PATH_RECURSIVE;
		step->is_cut = record->record.flags == PATH_CUT;
		tally->has_cut_paths |= step->is_cut;
		step->next_sibling = parent->first_child;
		parent->first_child = number;
		map_set(&nesting->children,
			map_pair(step->is_cut ? CUT_PARENT : step->parent, record->subject),
			number);
	}
}

/*
 * The path that a group's calls open. In the fold, a recursive step replaces a recursive last step.
 */
static uint32_t find_whole_path(const struct nesting *nesting, const struct group *group)
{
	uint32_t function = group->record->definition;
	uint32_t path = map_get(&nesting->children, map_pair(group->call_path, function));

	if (path || !nesting->steps[group->call_path].is_recursive)
		return path;
	path = map_get(&nesting->children,
		       map_pair(nesting->steps[group->call_path].parent, function));
	return nesting->steps[path].is_recursive ? path : 0;
}

static uint32_t find_own_path(const struct nesting *nesting, const struct group *group)
{
	return find_whole_path(nesting, group)
		       ?: map_get(&nesting->children,
				  map_pair(CUT_PARENT, group->record->definition));
}

static void add_opening_calls(struct step *step, const struct group *group)
{
	step->returned += group->returned;
	step->unfinished += group->weight * (double)group->untimed[CELL_UNFINISHED];
	step->opening_ticks += group->all_ticks;
	step->first_opening_ticks += step->parent == group->call_path ? group->all_ticks : 0;
	step->claimed_net_ticks += group->child_net_ticks;
	step->fit.variance += group->variance;
	step->fit.glimpses +=
		group->rarity == RARITY_GLIMPSED ? group->spans.calls + (double)group->timed : 0;
	step->fit.has_draws |= group->weight > 1;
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
		step->fit.inner_stub_ticks += stub_ticks_of(group);
		add_opening_calls(&nesting->steps[group->own_path], group);
		nesting->has_unfinished_calls |= group->untimed[CELL_UNFINISHED] != 0;
	}
}

static double children_ticks(const struct nesting *nesting, const struct group *group)
{
	const struct step *own = &nesting->steps[group->own_path];

	/* Past the budget, the children's cells may lie on another path than their caller opened.
	 */
	if (!group->own_path || (nesting->tally->has_cut_paths && own->inner_timed == 0))
		return group->child_net_ticks -
		       group->child_calls *
			       translation_probe_ticks(&nesting->tally->translation, PROBE_PLAIN);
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
				tally->translation.registry,
				step->is_cut ? registry_cut_path(tally->translation.registry)
					     : nesting->steps[step->parent].path,
				step->function, times_open(nesting, step->function));
		count_open(nesting, step->function, 1);
	}
	for (uint32_t next = step->first_group; next;) {
		struct group *group = &tally->groups.items[next - 1];

		group->is_recursive |= times_open(nesting, group->site->definition->function) > 0;
		group->outermost_share = !group->is_recursive;
		if (group->is_recursive && nesting->has_unfinished_calls && !step->is_cut)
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

struct recursive_time {
	const struct function *function;
	double ticks;
	double outermost_ticks;
};

/*
 * A cut path does not say whether the outer calls of a recursion returned. Its inner calls are
 * taken to be like those on whole paths.
 */
static void guess_outermost_shares(struct tally *tally, const struct step *steps)
{
	CLEANUP(intern_deinit) struct intern_table functions = { 0 };

	for (int is_cut = false; is_cut <= true; is_cut++) {
		ARRAY_EACH(group, &tally->groups) {
			if (!group->is_recursive || steps[group->call_path].is_cut != is_cut)
				continue;

			struct recursive_time identity = {
				.function = group->site->definition->function
			};
			struct recursive_time *whole = INTERN(&functions, &identity, ticks, NULL);

			if (!is_cut) {
				whole->ticks += fmax(group->all_ticks, 0);
				whole->outermost_ticks +=
					group->outermost_share * fmax(group->all_ticks, 0);
			} else if (whole->ticks > 0) {
				group->outermost_share = whole->outermost_ticks / whole->ticks;
			}
		}
	}
}

/*
 * The latency of a short call is more than it costs in place, where it overlaps its neighbours. So
 * estimates may add up to more than the call around them took. They are made to fit in terms of
 * self time: a total is then the sum of the selves inside it, and no child can outlast its parent.
 */

/* A step's own time is believed, over that of what lies inside it, up to this standard error. */
#define TRUSTED_ERROR 0.15

/* Stubs are never taken to be more than this share of a call's time. */
#define MOST_STUB_SHARE 0.75

/* Calls in coroutines are open side by side, and need not fit into anything. */
static bool calls_nest(const struct tally *tally)
{
	return !(tally->results->record.record.flags & THREAD_HAS_COROUTINES);
}

static double stub_ticks(const struct tally *tally, double estimated_ticks, double within_ticks)
{

	/* In version 1, the fold has taken them out. */
	if (tally->options->is_raw || tally->translation.trace->header.version == 1 ||
	    !calls_nest(tally))
		return 0;
	return fmin(estimated_ticks, MOST_STUB_SHARE * fmax(within_ticks, 0));
}

/*
 * Where no call was drawn, each glimpsed one lasted about one gap between looks longer than was
 * seen.
 */
static double error_ticks(const struct step *step, double gap_ticks)
{
	return step->fit.has_draws ? sqrt(step->fit.variance) : step->fit.glimpses * gap_ticks;
}

static bool is_trusted(const struct step *step, double gap_ticks)
{
	return !step->is_recursive && step->unfinished == 0 && step->opening_ticks > 0 &&
	       error_ticks(step, gap_ticks) <= TRUSTED_ERROR * step->opening_ticks;
}

struct rough_self {
	const struct function *function;
	double net_ticks;
	double positive_ticks;
};

static struct rough_self *rough_self_of(struct intern_table *selves, const struct step *step)
{
	return INTERN(selves, &(struct rough_self){ .function = step->function }, net_ticks, NULL);
}

/*
 * With few draws, a step's self comes out far too high or below zero. Over all such steps of one
 * function the errors cancel, so the high ones pay for the others.
 */
static void find_selves(const struct tally *tally, struct step *steps, double gap_ticks)
{
	struct intern_table selves = { 0 };
	struct step *end = steps + tally->results->paths.count + 1;

	for (struct step *step = steps + 1; step < end; step++) {
		double returned_inner_ticks = (1 - step->unreturned_share) * step->inner_ticks;

		step->fit.self_ticks =
			step->opening_ticks - returned_inner_ticks -
			stub_ticks(tally, step->fit.inner_stub_ticks, step->opening_ticks);
		if (step->function && !is_trusted(step, gap_ticks)) {
			struct rough_self *rough = rough_self_of(&selves, step);

			rough->net_ticks += step->fit.self_ticks;
			rough->positive_ticks += fmax(step->fit.self_ticks, 0);
		}
	}
	for (struct step *step = steps + 1; step < end; step++) {
		if (step->function && !is_trusted(step, gap_ticks)) {
			const struct rough_self *rough = rough_self_of(&selves, step);

			step->fit.self_ticks = step->fit.self_ticks > 0 && rough->net_ticks > 0
						       ? step->fit.self_ticks * rough->net_ticks /
								 rough->positive_ticks
						       : 0;
		}
	}
	intern_deinit(&selves);
}

/* Shrinks the estimates inside a step until they fit in it. Returns the time that is left over. */
static double fit_into(struct fit *fit, double room_ticks)
{
	double excess_ticks = fmin(fit->below_ticks - room_ticks, fit->soft_ticks);

	if (excess_ticks > 0) {
		fit->factor = 1 - excess_ticks / fit->soft_ticks;
		fit->below_ticks -= excess_ticks;
		fit->soft_ticks -= excess_ticks;
	}
	return fmax(room_ticks - fit->below_ticks, 0);
}

static void fit_into_thread(const struct tally *tally, struct fit *root)
{
	double own_ticks =
		life_ticks(tally) -
		(tally->options->is_raw ? 0 : (double)tally->results->record.overhead_ticks);

	fit_into(root, own_ticks - stub_ticks(tally, root->nested_stub_ticks, own_ticks));
}

static bool is_exact(const struct step *step)
{
	return !step->fit.has_draws && step->fit.glimpses == 0 && step->opening_ticks > 0;
}

static void fit_upwards(const struct tally *tally, struct step *steps, double gap_ticks)
{
	for (size_t number = tally->results->paths.count; number; number--) {
		struct step *step = &steps[number];
		struct fit *fit = &step->fit;
		struct fit *parent = &steps[step->parent].fit;

		fit->factor = 1;
		fit->nested_stub_ticks += fit->inner_stub_ticks;
		if (is_trusted(step, gap_ticks)) {
			fit->self_ticks = fit_into(
				fit, step->opening_ticks - stub_ticks(tally, fit->nested_stub_ticks,
								      step->opening_ticks));
			/*
			 * Time that the whole of a measured call confirms is not in doubt further
			 * out.
			 */
			if (is_exact(step))
				fit->soft_ticks = 0;
		}
		parent->nested_stub_ticks += fit->nested_stub_ticks;
		parent->below_ticks += fit->self_ticks + fit->below_ticks;
		parent->soft_ticks += fit->soft_ticks + (is_exact(step) ? 0 : fit->self_ticks);
	}
	steps[0].fit.factor = 1;
	steps[0].fit.nested_stub_ticks += steps[0].fit.inner_stub_ticks;
	fit_into_thread(tally, &steps[0].fit);
}

/* Leaves each `factor` as the product of all that apply, and each `below_ticks` as it then is. */
static void fit_downwards(const struct tally *tally, struct step *steps, double gap_ticks)
{
	for (size_t number = 1; number <= tally->results->paths.count; number++) {
		struct step *step = &steps[number];
		double factor = steps[step->parent].fit.factor;

		if (is_exact(step) && is_trusted(step, gap_ticks))
			continue;
		step->fit.factor *= factor;
		step->fit.self_ticks *= is_exact(step) ? 1 : factor;
		step->fit.below_ticks -= (1 - factor) * step->fit.soft_ticks;
	}
}

static void take_fitted_cost(const struct tally *tally, struct group *group,
			     const struct step *steps)
{
	const struct step *own = &steps[group->own_path];
	double factor = steps[group->call_path].fit.factor;

	if (!group->own_path) {
		group->all_ticks *= group->weight > 1 ? factor : 1;
		group->children_ticks = 0;
		return;
	}

	double share = own->opening_ticks > 0 ? group->all_ticks / own->opening_ticks
		       : group->rarity == RARITY_GLIMPSED && own->fit.glimpses > 0
			       ? group->spans.calls / own->fit.glimpses
			       : 0;
	double self_ticks = share * own->fit.self_ticks;

	if (own->opening_ticks > 0)
		group->stub_share =
			stub_ticks(tally, own->fit.nested_stub_ticks, own->opening_ticks) /
			own->opening_ticks;

	/* A recursive step has no subtree of its own, since its calls lie inside one another. */
	if (own->is_recursive)
		group->children_ticks =
			fmax(group->all_ticks * (group->weight > 1 ? factor : 1) - self_ticks, 0);
	else
		group->children_ticks = share * (1 - own->unreturned_share) * own->fit.below_ticks;
	group->all_ticks = self_ticks + group->children_ticks;
}

/*
 * Much of the excess is the same for every drawn call: alone, and on a path that is seldom taken,
 * it pays in full for its own call and return. So that much is taken off each one first, and the
 * longer calls beside the short ones keep their time. How much is learnt from the steps that
 * overflow.
 */

/* It is at most this many inner probe costs, and leaves a call this share of its latency. */
#define MOST_OVERLAP_PROBE_COSTS 0.5
#define LEAST_COST_SHARE 0.05

/* It is the least that removes this share of the excess that the most would. */
#define EXPLAINED_SHARE 0.9
#define OVERLAP_STEPS 8

static double overlap_of(const struct group *group, double per_call_ticks)
{
	return group->weight > 1 ? fmin(per_call_ticks * group->returned,
					(1 - LEAST_COST_SHARE) * fmax(group->all_ticks, 0))
				 : 0;
}

static double excess_with(const struct tally *tally, struct step *steps, double gap_ticks,
			  double per_call_ticks)
{
	struct step *end = steps + tally->results->paths.count + 1;
	double excess_ticks = 0;

	for (struct step *step = steps; step < end; step++)
		step->fit.self_ticks = step->opening_ticks - step->inner_ticks;
	ARRAY_EACH(group, &tally->groups) {
		steps[group->own_path].fit.self_ticks -= overlap_of(group, per_call_ticks);
		steps[group->call_path].fit.self_ticks += overlap_of(group, per_call_ticks);
	}
	for (struct step *step = steps + 1; step < end; step++)
		excess_ticks += is_trusted(step, gap_ticks) ? fmax(-step->fit.self_ticks, 0) : 0;
	return excess_ticks;
}

static void take_off_overlap(struct tally *tally, struct step *steps, double gap_ticks)
{
	double step_ticks = MOST_OVERLAP_PROBE_COSTS / OVERLAP_STEPS *
			    tally->translation.run->clock.inner_ticks[PROBE_PLAIN].value;
	double all = excess_with(tally, steps, gap_ticks, 0);
	double unexplained = excess_with(tally, steps, gap_ticks, OVERLAP_STEPS * step_ticks);
	double per_call_ticks = 0;

	while (per_call_ticks < OVERLAP_STEPS * step_ticks &&
	       all - excess_with(tally, steps, gap_ticks, per_call_ticks) <
		       EXPLAINED_SHARE * (all - unexplained) -
			       ONE_OFF_LEAST_SHARE * life_ticks(tally))
		per_call_ticks += step_ticks;
	ARRAY_EACH(group, &tally->groups) {
		group->overlap_ticks = overlap_of(group, per_call_ticks);
		group->all_ticks -= group->overlap_ticks;
		steps[group->own_path].opening_ticks -= group->overlap_ticks;
		steps[group->call_path].inner_ticks -= group->overlap_ticks;
	}
}

static void fit_estimates(struct tally *tally, struct step *steps)
{
	double looks = 1;

	ARRAY_EACH(group, &tally->groups)
		looks += (double)group->timed;

	double gap_ticks = life_ticks(tally) / looks;

	take_off_overlap(tally, steps, gap_ticks);
	ARRAY_EACH(group, &tally->groups) {
		struct fit *around = &steps[group->call_path].fit;

		if (group->own_path)
			continue;
		group->all_ticks = fmax(group->all_ticks, 0);
		around->below_ticks += group->all_ticks;
		around->soft_ticks += group->weight > 1 ? group->all_ticks : 0;
	}
	find_selves(tally, steps, gap_ticks);
	fit_upwards(tally, steps, gap_ticks);
	fit_downwards(tally, steps, gap_ticks);
	ARRAY_EACH(group, &tally->groups)
		take_fitted_cost(tally, group, steps);
}

/*
 * Where paths were cut, a step holds only some of the calls inside it. Each function's callees are
 * still known, so the estimates are fitted function by function.
 */

/* Each round carries a correction one caller further out. */
#define FUNCTION_FIT_ROUNDS 32

struct function_fit {
	const struct function *function;
	double ticks;	    /* of its calls, before the fit */
	double inner_ticks; /* of the calls directly inside them */
	double stub_ticks;
	bool is_estimate;

	double self_ticks;
	double below_ticks;
	double factor; /* from `ticks` to the sum of those two */
};

/* The calls of one group. Its caller is NULL if it has none that returned. */
struct function_link {
	struct function_fit *caller;
	struct function_fit *callee;
	double returned_share; /* of its time, under callers that returned */
};

static struct function_fit *function_fit_of(struct intern_table *fits,
					    const struct function *function)
{
	return INTERN(fits, &(struct function_fit){ .function = function }, ticks, NULL);
}

static void link_functions(const struct tally *tally, const struct step *steps,
			   struct intern_table *fits, struct function_link *link)
{
	ARRAY_EACH(group, &tally->groups) {
		const struct step *around = &steps[group->call_path];

		*link = (struct function_link){
			around->function ? function_fit_of(fits, around->function) : NULL,
			function_fit_of(fits, group->site->definition->function),
			1 - around->unreturned_share,
		};
		link->callee->ticks += fmax(group->all_ticks, 0);
		link->callee->is_estimate |= group->weight > 1 || group->rarity == RARITY_GLIMPSED;
		if (link->caller) {
			link->caller->inner_ticks +=
				link->returned_share * fmax(group->all_ticks, 0);
			link->caller->stub_ticks += stub_ticks_of(group);
		}
		link++;
	}
}

static void find_function_selves(const struct tally *tally, struct intern_table *fits)
{
	struct fit thread = { .factor = 1 };

	INTERN_EACH(struct function_fit, fit, fits) {
		fit->self_ticks = fmax(fit->ticks - fit->inner_ticks -
					       stub_ticks(tally, fit->stub_ticks, fit->ticks),
				       0);
		thread.nested_stub_ticks += fit->stub_ticks;
		thread.below_ticks += fit->self_ticks;
		thread.soft_ticks += fit->is_estimate ? fit->self_ticks : 0;
	}
	fit_into_thread(tally, &thread);
	INTERN_EACH(struct function_fit, fit, fits) {
		fit->self_ticks *= fit->is_estimate ? thread.factor : 1;
		fit->factor = 1;
	}
}

static void fit_functions(struct tally *tally, const struct step *steps)
{
	CLEANUP(intern_deinit) struct intern_table fits = { 0 };
	AUTO_FREE struct function_link *links = memory_zeroed(tally->groups.count, sizeof(*links));

	link_functions(tally, steps, &fits, links);
	find_function_selves(tally, &fits);
	for (int round = 0; round < FUNCTION_FIT_ROUNDS; round++) {
		INTERN_EACH(struct function_fit, fit, &fits)
			fit->below_ticks = 0;
		for (size_t i = 0; i < tally->groups.count; i++)
			if (links[i].caller)
				links[i].caller->below_ticks +=
					links[i].returned_share * links[i].callee->factor *
					fmax(tally->groups.items[i].all_ticks, 0);
		INTERN_EACH(struct function_fit, fit, &fits)
			fit->factor = fmin((fit->self_ticks + fit->below_ticks) / fit->ticks, 1);
	}
	for (size_t i = 0; i < tally->groups.count; i++) {
		struct group *group = &tally->groups.items[i];
		const struct function_fit *fit = links[i].callee;
		double share = fit->ticks > 0 ? fmax(group->all_ticks, 0) / fit->ticks : 0;

		group->all_ticks = share * fit->factor * fit->ticks;
		group->children_ticks = fmax(group->all_ticks - share * fit->self_ticks, 0);
	}
}

/*
 * A probe's fences keep the work on its two sides from overlapping. Where probes come close
 * together that can multiply the time between them, and no constant can take it out again.
 */

/*
 * Work of fewer probe costs than this may have overlapped, and fewer calls than this hardly matter.
 */
#define DENSE_PROBE_COSTS 10
#define SHORT_PROBE_COSTS 4
#define TINY_PROBE_COSTS 0.5 /* A draw that short is mostly the error of its probe. */
#define DENSE_LEAST_CALLS 1000

static bool has_dense_probes(const struct tally *tally, const struct step *step)
{
	double probe_ticks = tally->translation.run->clock.outer_ticks[PROBE_PLAIN].value;

	return step->inner_timed >= DENSE_LEAST_CALLS &&
	       step->fit.self_ticks < DENSE_PROBE_COSTS * probe_ticks * step->inner_timed;
}

static double own_ticks_of(const struct group *group)
{
	return fmax(group->all_ticks - group->children_ticks, 0);
}

static bool is_shorter_than(const struct tally *tally, const struct group *group,
			    double probe_costs)
{
	return group->latency_ticks <
	       probe_costs * group->returned *
		       tally->translation.run->clock.outer_ticks[PROBE_PLAIN].value;
}

static bool is_distorted(const struct tally *tally, const struct step *steps,
			 const struct group *group)
{
	return (group->own_path && has_dense_probes(tally, &steps[group->own_path])) ||
	       (group->weight == 1 && has_dense_probes(tally, &steps[group->call_path]) &&
		is_shorter_than(tally, group, DENSE_PROBE_COSTS));
}

/* For short calls that were drawn. Where slow draws were set aside, the estimate may be too low. */
static bool is_overstated(const struct tally *tally, const struct group *group)
{
	return !(group->pool && group->pool->one_off_ticks) &&
	       (group->overlap_ticks < TRUSTED_ERROR * group->latency_ticks ||
		is_shorter_than(tally, group, TINY_PROBE_COSTS));
}

/*
 * A distorted call's callers are distorted too. A drawn call's are not: it is only itself in doubt.
 */
static void mark_bounds(struct tally *tally, struct step *steps)
{
	for (size_t number = 0; number <= tally->results->paths.count; number++)
		steps[number].fit.self_ticks = steps[number].fit.below_ticks = 0;
	steps[0].fit.self_ticks = life_ticks(tally) -
				  (double)tally->results->record.overhead_ticks -
				  steps[0].inner_ticks;
	ARRAY_EACH(group, &tally->groups)
		steps[group->own_path].fit.self_ticks += group->own_path ? own_ticks_of(group) : 0;
	ARRAY_EACH(group, &tally->groups) {
		struct fit *fit = &steps[group->own_path ?: group->call_path].fit;

		fit->below_ticks += own_ticks_of(group);
		fit->distorted_ticks += is_distorted(tally, steps, group) ? own_ticks_of(group) : 0;
	}
	for (size_t number = tally->results->paths.count; number; number--) {
		steps[steps[number].parent].fit.below_ticks += steps[number].fit.below_ticks;
		steps[steps[number].parent].fit.distorted_ticks +=
			steps[number].fit.distorted_ticks;
	}
	ARRAY_EACH(group, &tally->groups) {
		const struct fit *own = &steps[group->own_path].fit;

		if (group->weight > 1 && is_shorter_than(tally, group, SHORT_PROBE_COSTS))
			group->bound_share = is_overstated(tally, group);
		else if (group->stub_share > TRUSTED_ERROR)
			group->bound_share =
				1; /* Trials find no more than part of what stubs cost. */
		else if (!group->own_path)
			group->bound_share = is_distorted(tally, steps, group);
		else if (own->below_ticks > 0)
			group->bound_share = own->distorted_ticks / own->below_ticks;
	}
}

/*
 * A fit knows only the children that ended in the window. The part of a call that came before is
 * taken to have had as many.
 */
static void extend_children(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups) {
		double within_ticks = group->all_ticks - group->early_ticks;

		if (group->early_ticks > 0 && group->children_ticks > 0)
			group->children_ticks =
				group->all_ticks *
				(group->children_ticks / fmax(within_ticks, group->children_ticks));
	}
}

static void nest(struct tally *tally)
{
	AUTO_FREE struct step *steps =
		memory_zeroed(tally->results->paths.count + 1, sizeof(*steps));
	struct nesting nesting = { .tally = tally,
				   .steps = steps,
				   .has_unfinished_calls = window_of(tally)->is_part };

	make_steps(&nesting);
	attach_groups(&nesting);
	pass_up_unreturned(tally, steps);
	walk(&nesting);
	if (tally->has_cut_paths && nesting.has_unfinished_calls)
		guess_outermost_shares(tally, steps);
	if (tally->has_skipped_calls && calls_nest(tally) && tally->has_cut_paths)
		fit_functions(tally, steps);
	else if (tally->has_skipped_calls && calls_nest(tally))
		fit_estimates(tally, steps);
	if (tally->has_skipped_calls && calls_nest(tally))
		extend_children(tally);
	mark_bounds(tally, steps);
	map_deinit(&nesting.children);
	map_deinit(&nesting.open_calls);
}

/* Adds a thread's weighed groups, and their cells, to the rows that they belong to. */

static struct row *row_for(struct tally *tally, const struct definition *definition,
			   struct origin origin)
{
	if (!definition->is_selected)
		return NULL;
	origin.registry = tally->translation.registry;
	origin.stack_depth = tally->options->stack_depth;

	struct parts parts = split_keys_parts(&tally->options->by, &origin);

	return row_table_get(&tally->tables->rows, definition, &parts);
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
	if (!window_of(tally)->is_part)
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
	figures->latency_sum += (1 - group->stub_share) * group->latency_ticks * run->unit_per_tick;
	figures->sum += sum;
	figures->outermost_sum += group->outermost_share * sum;
	figures->bound_sum += group->bound_share * group->outermost_share * sum;
	figures->children_sum += group->children_ticks * run->unit_per_tick;
	figures->clock_step = fmax(figures->clock_step, run->step_ticks * run->unit_per_tick);
	figures->is_estimate |= group->weight != 1 || group->untimed[CELL_SKIPPED] ||
				group->rarity == RARITY_GLIMPSED;
	figures->children_are_estimates |= tally->has_skipped_calls && group->own_path;
	if (group->counts)
		add_counts(tally, group, figures);
}

static bool has_values(const struct tally *tally, const struct group *group)
{
	return path_is_value(results_path_kind(tally->results, group->path));
}

/* Returns NULL if the group's calls have none, or no rows depend on them. */
static const struct value *values_of(struct tally *tally, const struct group *group)
{
	const struct tree_split *tree = tally->options->tree_split;

	if (!has_values(tally, group) || !(split_keys_have(&tally->options->by, &split_by_value) ||
					   (tree && tree->wants_values)))
		return NULL;
	return values_of_path(&tally->translation, tally->results,
			      tally->results->paths.items[group->path - 1],
			      group->site->definition);
}

/* The same for their stack. */
static const struct stack *stack_of(struct tally *tally, const struct group *group)
{
	if (!profile_wants_stacks(tally->options))
		return NULL;
	return stack_of_call(&tally->translation, tally->results->catalog, group->record,
			     group->site, results_stack(tally->results, group->path));
}

static struct row *tree_row_for(struct tally *tally, const struct definition *definition,
				struct origin origin, bool is_recursive)
{
	struct parts parts = tree_parts(tally->options->tree_split, &origin, is_recursive);

	return row_table_get(&tally->tables->tree_rows, definition, &parts);
}

static struct origin origin_of(struct tally *tally, const struct group *group)
{
	return (struct origin){ .process = tally->thread->process,
				.thread = tally->thread,
				.site = group->site,
				.enclosing = group->enclosing,
				.values = values_of(tally, group),
				.stack = stack_of(tally, group) };
}

static void add_group(struct tally *tally, struct group *group)
{
	struct definition *definition = group->site->definition;
	uint64_t calls = count_calls(tally, definition, group->timed, group->untimed);
	struct origin origin = origin_of(tally, group);

	if (!calls && group->all_ticks == 0)
		return;
	if (results_path_kind(tally->results, group->call_path) == PATH_CUT)
		__atomic_add_fetch(&definition->function->cut_calls, calls, __ATOMIC_RELAXED);
	if (origin.stack && origin.stack->is_cut)
		__atomic_add_fetch(&definition->function->cut_stack_calls, calls, __ATOMIC_RELAXED);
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

/* Whether one-offs that claim so much would change the picture, and yet could be what they seem. */
static bool is_credible(const struct tally *tally, double claimed_ticks)
{
	return claimed_ticks > TRUSTED_ERROR * life_ticks(tally) &&
	       claimed_ticks < 2 * life_ticks(tally);
}

static void add_durations(const struct tally *tally, const struct group *group,
			  const struct trace_cell *cell)
{
	double scale = (1 - group->stub_share) * tally->translation.run->unit_per_tick;
	double probe_ticks =
		translation_probe_ticks(&tally->translation, group->record->record.flags);
	double weight = is_one_off(group, cell) ? 1 : group->weight;
	struct bin bin = {
		.calls = weight * (double)cell->count,
		.sum = weight * cell_ticks(tally, cell, group->record) * scale,
		.min = ((double)cell->min - probe_ticks) * scale,
		.max = ((double)cell->max - probe_ticks) * scale,
	};

	if (cell->key & BUCKET_IS_WIDE)
		histogram_add_wide(&group->row->figures.histogram, bin, (double)cell->count);
	else
		histogram_add(&group->row->figures.histogram, bin,
			      cell->min == cell->max ? 0 : variance_within(cell) * scale * scale);
	if (weight < group->weight && is_credible(tally, group->weight * (double)cell->sum))
		group->row->figures.total_variance += pow(group->weight * bin.sum, 2);
	if (weight > 1 && !group->is_recursive) {
		double deviation =
			bin.sum / bin.calls - scale * group->latency_ticks / group->returned;
		double unseen_share =
			group->ticks > 0 ? fmax(1 - group->spans.ticks / group->ticks, 0) : 1;

		group->row->figures.total_variance +=
			bin.calls * (weight - 1) * pow(unseen_share * deviation, 2);
	}
}

static void add_values(const struct group *group, const struct trace_cell *cell)
{
	double sum = group->weight * (double)(int64_t)cell->sum;
	/* Values are grouped by their size, so a cell seldom holds both signs. */
	struct value_figures values = { .calls = group->weight * (double)cell->count,
					.sum = sum,
					.amount = fmax(sum, 0),
					.min = (int64_t)cell->min,
					.max = (int64_t)cell->max };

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

static void add_slow_call(struct tally *tally, const struct trace_slow *slow)
{
	const struct group *group = find_group(tally, slow->key);

	if (!group || !group->row)
		return;

	struct fold_call folded = {
		.start_ticks = slow->start_ticks,
		.raw_ticks = slow->raw_ticks,
		.net_ticks = slow->net_ticks,
		.value = slow->value,
		.site = cell_key_site(slow->key),
		.depth = group->enclosing ? group->enclosing->depth : 0,
		.kind = cell_key_kind(slow->key) == CELL_NET ? CELL_NET : CELL_LEAF,
		.rarity = group->rarity,
		.has_value = has_values(tally, group),
		.tuple = results_tuple(tally->results, slow->value),
		.nested_probes = slow->record.id,
	};
	struct call call;

	translation_call(&tally->translation, tally->results->catalog, &folded, NULL, &call);
	if (folded.kind == CELL_NET && tally->translation.trace->header.version < 3)
		call.nested_calls = CALLS_UNKNOWN;
	call.children = call.nested_calls ? NAN : 0;
	call.duration *= 1 - group->stub_share;
	call.net *= 1 - group->stub_share;
	call.thread = tally->thread;
	call.site = group->site;
	call.enclosing = group->enclosing;
	call.stack = stack_of_call(&tally->translation, tally->results->catalog, group->record,
				   group->site, results_slow_stack(slow));
	row_offer_slow_call(group->row, &call);
}

/*
 * A function's skipped calls have their own times. But if its calls in this thread are in several
 * rows, each row's follow its draws.
 */
static double call_weight_of(const struct tally *tally, const struct group *group, unsigned kind)
{
	bool is_glimpsed = group->rarity == RARITY_GLIMPSED;

	if (!split_keys_divide_threads(&tally->options->by))
		return kind <= CELL_LAST_CALL_KIND && !is_glimpsed;
	if (kind == CELL_SKIPPED)
		return group->untimed[CELL_SKIPPED] > 0;
	if (kind == CELL_SPANS)
		return is_glimpsed && !group->timed ? group->skipped / group->spans.calls : 0;
	return kind <= CELL_LAST_CALL_KIND ? group->weight : 0;
}

static void add_series(struct tally *tally, const struct series *series, const struct group *group,
		       struct row *row)
{
	unsigned kind = series->walk.kind;
	double spans_ticks = group->rarity == RARITY_GLIMPSED ? group->spans.ticks : 0;
	double seen_ticks = group->latency_ticks + spans_ticks;
	double time_weight = (seen_ticks > 0 ? group->all_ticks / seen_ticks : 1) *
			     group->outermost_share * tally->translation.run->unit_per_tick;
	struct timeline_part part = { .run = tally->translation.run,
				      .series = *series,
				      .call_weight = call_weight_of(tally, group, kind) };

	if (holds_durations(tally, &(struct trace_cell){ .key = series->key })) {
		part.time_weight = time_weight;
		part.scale = (1 - group->stub_share) * part.run->unit_per_tick;
		part.probe_ticks =
			translation_probe_ticks(&tally->translation, group->record->record.flags);
		part.weight = group->weight;
		part.one_off_ticks = (group->pool ? group->pool->one_off_ticks : 0) ?: UINT64_MAX;
	} else if (kind == CELL_SPANS && spans_ticks > 0) {
		part.time_weight = time_weight;
	}
	if (part.call_weight > 0 || part.time_weight > 0 || part.scale > 0)
		ARRAY_ADD(&row->timeline, part);
}

static void add_timeline(struct tally *tally)
{
	AUTO_MAP struct map largest_groups = { 0 };

	/* A history on a cut path may have no cells there. Its site's largest group stands in. */
	ARRAY_EACH(group, &tally->groups) {
		uint64_t key = map_pair(group->record->record.id, group->rarity);
		const struct group *largest = map_get_pointer(&largest_groups, key);

		if (tally->has_cut_paths &&
		    (!largest || entered_calls(group) > entered_calls(largest)))
			map_set_pointer(&largest_groups, key, group);
	}
	ARRAY_EACH(series, &tally->history.series) {
		uint64_t site_key =
			map_pair(cell_key_site(series->key), cell_key_rarity(series->key));
		const struct group *group = find_group(tally, series->key)
						    ?: map_get_pointer(&largest_groups, site_key);
		struct row *row = group ? group->row : NULL;

		/* Their own group has handed them out. */
		if (group && series->walk.kind == CELL_SKIPPED &&
		    series->walk.next != series->walk.end &&
		    !split_keys_divide_threads(&tally->options->by))
			row = row_for(tally, group->site->definition, origin_of(tally, group));
		if (row)
			add_series(tally, series, group, row);
	}
}

static void add_to_rows(struct tally *tally)
{
	ARRAY_EACH(group, &tally->groups)
		add_group(tally, group);
	ARRAY_EACH(cell, &tally->results->cells)
		add_cell(tally, *cell);
	if (tally->options->wants_timeline)
		add_timeline(tally);
	if (tally->options->wants_slowest)
		ARRAY_EACH(slow, &tally->results->slow_calls)
			add_slow_call(tally, *slow);
}

static void add_causes(const struct definition *definition, uint32_t causes)
{
	__atomic_fetch_or(&definition->function->causes, causes % CAUSE_SETS, __ATOMIC_RELAXED);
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

		if (window_of(tally)->is_part || tally->options->wants_timeline)
			__atomic_add_fetch(&definition->function->timeless_calls, calls,
					   __ATOMIC_RELAXED);
		if (window_of(tally)->is_part) {
			__atomic_add_fetch(&definition->calls, calls, __ATOMIC_RELAXED);
			continue;
		}

		struct origin origin = { .process = translation_process(&tally->translation,
									catalog) };
		struct row *row = row_for(tally, definition, origin);

		add_causes(definition, (*record)->flags >> DEFINITION_CAUSE_SHIFT);
		count_calls(tally, definition, 0,
			    (uint64_t[UNTIMED_KINDS]){ [UNTIMED_UNLOGGED] = calls });
		if (row) {
			row->figures.calls += calls;
			row->figures.unlogged += calls;
		}
		if (tally->options->tree_split)
			tree_row_for(tally, definition, origin, false)->figures.calls += calls;
	}
}

/*
 * In version 1, every timed call of a sampled run was drawn, except at the sites for first calls.
 */
static unsigned rarity_of(const struct tally *tally, uint64_t key)
{
	const struct trace_header *header = &tally->translation.trace->header;

	if (header->version > 1 || header->sample_period <= 1)
		return cell_key_rarity(key);
	return !(catalog_site(tally->results->catalog, cell_key_site(key))->record.flags &
		 SITE_FIRST_CALLS);
}

static struct group *begin_group(struct tally *tally, uint64_t key)
{
	const struct thread_results *results = tally->results;
	uint32_t path = cell_key_path(key);
	uint32_t number = cell_key_site(key);
	const struct site *site = translation_site_inside(
		&tally->translation, results->catalog,
		translation_site(&tally->translation, results->catalog, number),
		results_enclosing(results, path));
	uint32_t call_path = results_call_path(results, path);
	bool is_again = results_path_kind(results, call_path) == PATH_CUT_AGAIN;

	if (is_again)
		call_path = results->paths.items[call_path - 1]->record.id;
	map_set(&tally->group_positions, group_key(key), tally->groups.count + 1);
	return ARRAY_ADD(&tally->groups, (struct group){
						 .site = site,
						 .record = catalog_site(results->catalog, number),
						 .path = path,
						 .call_path = call_path,
						 .is_recursive = is_again,
						 .rarity = rarity_of(tally, key),
					 });
}

static void gather_cell(struct tally *tally, const struct trace_cell *cell)
{
	struct group *group = find_group(tally, cell->key) ?: begin_group(tally, cell->key);
	unsigned kind = cell_key_kind(cell->key);

	if (holds_durations(tally, cell))
		group->ticks += cell_ticks(tally, cell, group->record);
	if (holds_durations(tally, cell) && !window_of(tally)->is_part &&
	    cell_bucket(cell->min) != cell_bucket(cell->max))
		__atomic_add_fetch(&group->site->definition->function->wide_calls, cell->count,
				   __ATOMIC_RELAXED);
	if (kind == CELL_NET) {
		const struct trace_parent_cell *parent = (const struct trace_parent_cell *)cell;

		group->child_calls += (double)parent->child_calls;
		group->child_net_ticks += (double)parent->child_ticks;
		if (window_of(tally)->is_part)
			group->early_ticks +=
				fmax((double)cell->sum -
					     (double)cell->count * (window_of(tally)->to_ticks -
								    window_of(tally)->from_ticks),
				     0);
	}
	if (kind == CELL_LEAF || kind == CELL_NET) {
		group->timed += cell->count;
		group->net_ticks += (double)cell->sum;
	} else if (kind <= CELL_LAST_CALL_KIND) {
		if (kind == CELL_NO_ROOM)
			add_causes(group->site->definition, cell_key_bucket(cell->key));
		group->untimed[kind] += cell->count;
		tally->has_skipped_calls |= kind == CELL_SKIPPED;
		tally->translation.run->skipped_calls += kind == CELL_SKIPPED ? cell->count : 0;
	} else if (kind == CELL_SPANS) {
		group->spans.calls += (double)cell->count;
		group->spans.ticks += (double)cell->sum;
	} else if (kind == CELL_SET_ASIDE || kind == CELL_COUNTED || kind >= CELL_READING) {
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
	tally->has_skipped_calls = tally->has_cut_paths = false;
	ARRAY_EACH(cell, &results->cells)
		gather_cell(tally, *cell);
	thread->has_skipped_calls |= tally->has_skipped_calls;
	use_counted_cycles(tally);
	weigh(tally);
	nest(tally);
	add_to_rows(tally);
	ARRAY_EACH(group, &tally->groups) {
		thread->overhead_ticks +=
			(uint64_t)stub_ticks(tally, stub_ticks_of(group), life_ticks(tally));
		free(group->counts);
	}
	intern_deinit(&tally->pools);
	map_deinit(&tally->group_positions);
}

/* What became of a pattern does not depend on the window. */
static void count_all_calls(struct tally *tally, const struct thread_results *thread)
{
	ARRAY_EACH(cell, &thread->cells)
		if (cell_key_kind((*cell)->key) <= CELL_LAST_CALL_KIND &&
		    cell_key_rarity((*cell)->key) != RARITY_GLIMPSED)
			__atomic_add_fetch(&translation_site(&tally->translation, thread->catalog,
							     cell_key_site((*cell)->key))
						    ->definition->calls,
					   (*cell)->count, __ATOMIC_RELAXED);
}

static void tally_part_of_thread(struct tally *tally, const struct thread_results *thread,
				 struct results *results)
{
	struct thread_results part = *thread;

	count_all_calls(tally, thread);
	clip_thread(tally->translation.run, &tally->history, &part, results);
	tally_thread(tally, &part);
	tally->results = NULL;
	ARRAY_FREE(&part.cells);
	ARRAY_FREE(&part.slow_calls);
}

static void tally_threads(struct tally *tally, struct results *results)
{
	struct run *run = tally->translation.run;

	ARRAY_EACH(thread, &results->threads) {
		if (run->window.is_part ||
		    (tally->options->wants_timeline && run_has_time_axis(run)))
			thread_history_read(results, *thread, &tally->history);
		run->has_doublings |= tally->history.has_doublings;
		run->misplaced_calls += tally->history.misplaced_calls;
		if (run->window.is_part)
			tally_part_of_thread(tally, *thread, results);
		else
			tally_thread(tally, *thread);
		ARRAY_FREE(&tally->history.series);
	}
}

static uint64_t last_ticks_of(const struct results *results)
{
	uint64_t ticks = 0;

	ARRAY_EACH(thread, &results->threads)
		if ((*thread)->record.last_ticks > ticks)
			ticks = (*thread)->record.last_ticks;
	return ticks;
}

void tally_trace(struct profile *profile, struct trace *trace, struct run *run,
		 struct tables *tables)
{
	struct tally tally = { .options = &profile->options, .tables = tables };
	const uint64_t read_at_ns = now_ns();
	struct results results;

	results_read(trace, &results);
	run_describe(run, trace, &profile->registry);
	run->losses[LOSS_CALLS] += results.lost_calls;
	run->start_ns = (double)(int64_t)(run->start_realtime_ns - profile->start_realtime_ns);
	translation_init(&tally.translation, &profile->registry, trace, run,
			 profile->options.is_raw);
	run->counts_cycles = profile->unit == UNIT_CYCLES && tally.translation.cycles_reading >= 0;

	processes_read(&tally.translation, &results);
	run_find_length(run, trace, last_ticks_of(&results));
	window_place(&profile->options.window, &trace->header, read_at_ns, run);

	tally_threads(&tally, &results);
	ARRAY_EACH(catalog, &trace->catalogs) {
		translation_add_findings(&tally.translation, *catalog);
		add_unlogged_calls(&tally, *catalog);
	}
	run_measure(run, trace);
	if (profile->options.wants_insides)
		insides_read(&tally.translation, &results, &tables->rows);
	open_calls_read(&tally.translation, &results, read_at_ns);

	ARRAY_FREE(&tally.groups);

	translation_deinit(&tally.translation);
	if (profile->options.wants_timeline) {
		run->timeline_memory = results.memory;
		results.memory = (extent_array){ 0 };
	}
	results_deinit(&results);
}
