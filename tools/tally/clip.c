#include "tally/clip.h"
#include "base/map.h"
#include "profile/window.h"
#include <math.h>

struct windowed {
	uint64_t key;
	struct history_entry sum;
};

struct clipping {
	/* Not an intern_table, which would allocate for each of a large trace's many keys. */
	ARRAY(struct windowed) sums;
	struct map positions; /* from 1, by key */
	/* The families with calls outside the window. Others keep their cells, which are narrower.
	 */
	struct map divided;
};

static void add_series(const struct run *run, const struct series *series,
		       struct clipping *clipping)
{
	struct history_walk walk = series->walk;
	struct history_entry sum = { 0 };
	bool is_divided = false;

	for (struct history_entry entry; history_walk_next(&walk, &entry);) {
		if (window_holds(run, entry.moment))
			history_entry_add(&sum, &entry, walk.kind);
		else
			is_divided = true;
	}
	if (is_divided)
		map_set(&clipping->divided, history_family(series->key), true);
	if (!sum.count)
		return;
	if (!map_get(&clipping->positions, series->key)) {
		ARRAY_ADD(&clipping->sums, (struct windowed){ .key = series->key });
		map_set(&clipping->positions, series->key, clipping->sums.count);
	}
	history_entry_add(&clipping->sums.items[map_get(&clipping->positions, series->key) - 1].sum,
			  &sum, walk.kind);
}

/* Only durations lose anything in a history, and only a series says when calls were skipped. */
static bool keeps_its_cells(const struct clipping *clipping, uint64_t history_key)
{
	return cell_holds_durations(history_key) &&
	       !map_get(&clipping->divided, history_family(history_key));
}

static void replace_cells(const struct clipping *clipping, struct thread_results *thread,
			  struct results *results)
{
	struct trace_parent_cell *made = memory_zeroed(clipping->sums.count + 1, sizeof(*made));
	__typeof__(thread->cells) kept = { 0 };

	ARRAY_ADD(&results->memory, (struct extent){ .data = (char *)made });
	ARRAY_EACH(cell, &thread->cells)
		if (keeps_its_cells(clipping, history_key_of(*cell)))
			ARRAY_ADD(&kept, *cell);
	thread->cells = kept;
	ARRAY_EACH(each, &clipping->sums) {
		const struct history_entry *sum = &each->sum;

		if (keeps_its_cells(clipping, each->key))
			continue;
		*made = (struct trace_parent_cell){
			{ .key = each->key, sum->count, sum->sum, sum->min, sum->max },
			sum->child_calls,
			sum->child_ticks,
		};
		ARRAY_ADD(&thread->cells, &made++->cell);
	}
}

struct timed_calls {
	double count;
	double ticks; /* roughly, with those that they stand for */
	double longest_ticks;
};

static struct timed_calls timed_calls_of(const struct thread_results *thread)
{
	struct timed_calls calls = { 0 };

	ARRAY_EACH(cell, &thread->cells) {
		unsigned kind = cell_key_kind((*cell)->key);

		if (kind == CELL_LEAF || kind == CELL_RAW) {
			calls.count += (double)(*cell)->count;
			calls.ticks +=
				ldexp((double)(*cell)->sum,
				      (int)(cell_key_rarity((*cell)->key) % RARITY_GLIMPSED));
			calls.longest_ticks = fmax(calls.longest_ticks, (double)(*cell)->max);
		}
	}
	return calls;
}

static void clip_slow_calls(const struct run *run, struct thread_results *thread)
{
	__typeof__(thread->slow_calls) kept = { 0 };

	ARRAY_EACH(slow, &thread->slow_calls) {
		double ticks =
			time_between(run->start_ticks, (*slow)->start_ticks + (*slow)->raw_ticks);

		if (window_holds(run,
				 (uint32_t)fmin(ticks / (double)run->moment_ticks, UINT32_MAX)))
			ARRAY_ADD(&kept, *slow);
	}
	thread->slow_calls = kept;
}

static void confine(uint64_t *ticks, const struct run *run, double from_ticks)
{
	double since_start = time_between(run->start_ticks, *ticks);

	if (since_start < from_ticks || since_start > run->window.to_ticks)
		*ticks = run->start_ticks +
			 (uint64_t)fmin(fmin(fmax(since_start, from_ticks), run->window.to_ticks),
					(double)INT64_MAX);
}

static uint64_t part_of(uint64_t ticks, double share)
{
	return (uint64_t)fmin((double)ticks * fmin(share, 1), (double)INT64_MAX);
}

void clip_thread(const struct run *run, const struct thread_history *history,
		 struct thread_results *thread, struct results *results)
{
	struct clipping clipping = { 0 };
	struct timed_calls all = timed_calls_of(thread);

	ARRAY_EACH(series, &history->series)
		add_series(run, series, &clipping);
	replace_cells(&clipping, thread, results);
	clip_slow_calls(run, thread);

	struct timed_calls within = timed_calls_of(thread);
	struct trace_thread *record = &thread->record;
	double call_share = within.count / fmax(all.count, 1);

	/* Estimates are fitted into the life, so that must hold the calls that began earlier. */
	confine(&record->start_ticks, run, run->window.from_ticks - within.longest_ticks);
	confine(&record->last_ticks, run, run->window.from_ticks - within.longest_ticks);
	record->overhead_ticks = part_of(record->overhead_ticks, call_share);
	/* A summary knows only the sum of its threads' lives. Too little would shrink its
	 * estimates. */
	record->merged.life_ticks = part_of(record->merged.life_ticks,
					    fmax(call_share, within.ticks / fmax(all.ticks, 1)));
	ARRAY_FREE(&clipping.sums);
	map_deinit(&clipping.positions);
	map_deinit(&clipping.divided);
}
