/* What is wrong with a set of traces: ranks that are missing, repeated or from another job. */
#include "diagnosis/warnings.h"
#include <inttypes.h>
#include <math.h>

/* Ranks start at different moments, and hosts' clocks differ. */
#define OVERLAP_SLACK_NS 1e9
#define RATE_TOLERANCE 0.001

typedef ARRAY(const struct run *) run_array;

static const struct run *run_at(const void *item)
{
	return *(const struct run *const *)item;
}

static int compare_jobs(const void *left, const void *right)
{
	return COMPARE(run_at(left)->job_hash, run_at(right)->job_hash)
		       ?: COMPARE(run_at(left)->rank_count, run_at(right)->rank_count);
}

static int compare_jobs_then_starts(const void *left, const void *right)
{
	return compare_jobs(left, right)
		       ?: COMPARE(run_at(left)->start_ns, run_at(right)->start_ns);
}

static int compare_ranks(const void *left, const void *right)
{
	return COMPARE(run_at(left)->rank, run_at(right)->rank)
		       ?: COMPARE(run_at(left)->index, run_at(right)->index);
}

/*
 * A job is a set of traces that agree on its name and size, and whose spans of time connect. The
 * one that started last is taken to be meant, since a new job overwrites only its own ranks.
 */
static void find_latest_job(run_array *ranks, size_t *first, size_t *end)
{
	double latest_ns = -INFINITY;

	ARRAY_SORT(ranks, compare_jobs_then_starts);
	for (size_t start = 0, i = 0; start < ranks->count; start = i) {
		double end_ns = ranks->items[start]->start_ns;

		for (; i < ranks->count && !compare_jobs(&ranks->items[start], &ranks->items[i]) &&
		       (i == start || ranks->items[i]->start_ns <= end_ns + OVERLAP_SLACK_NS);
		     i++)
			end_ns = fmax(end_ns,
				      ranks->items[i]->start_ns + ranks->items[i]->elapsed_ns);
		if (ranks->items[start]->start_ns > latest_ns) {
			latest_ns = ranks->items[start]->start_ns;
			*first = start;
			*end = i;
		}
	}
}

/* Returns the size of the job that was meant, or 0. */
static int32_t warn_of_other_jobs(struct profile *profile, run_array *ranks)
{
	struct word_list strangers = { 0 };
	size_t first = 0;
	size_t end = 0;

	find_latest_job(ranks, &first, &end);
	for (size_t i = 0; i < ranks->count; i++)
		if (i < first || i >= end)
			word_list_add(&strangers, "%s", ranks->items[i]->path);
	profile_warn_of_list(profile, "merged, but apparently left by another job", &strangers);
	return ranks->items[first]->rank_count;
}

static void add_gap(struct word_list *missing, int64_t first, int64_t end)
{
	if (end == first + 1)
		word_list_add(missing, "%" PRId64, first);
	else if (end > first)
		word_list_add(missing, "%" PRId64 "-%" PRId64, first, end - 1);
}

static void warn_of_ranks(struct profile *profile, run_array *ranks)
{
	int32_t job_size = warn_of_other_jobs(profile, ranks);
	struct word_list missing = { 0 };
	struct word_list repeated = { 0 };
	int64_t next = 0;

	ARRAY_SORT(ranks, compare_ranks);
	ARRAY_EACH(run, ranks) {
		int32_t rank = (*run)->rank;

		if (rank < next)
			word_list_add(&repeated, "%" PRId32 " (%s)", rank, (*run)->path);
		add_gap(&missing, next, job_size > 0 && job_size < rank ? job_size : rank);
		next = rank + 1LL;
	}
	add_gap(&missing, next, job_size);
	profile_warn_of_list(profile, "missing ranks", &missing);
	profile_warn_of_list(profile, "duplicate ranks, all merged", &repeated);
}

static bool rates_differ(const struct profile *profile)
{
	double first = profile->runs.items[0].clock.ticks_per_ns.value;

	ARRAY_EACH(run, &profile->runs)
		if (fabs(run->clock.ticks_per_ns.value - first) > RATE_TOLERANCE * first)
			return true;
	return false;
}

void warn_of_mixed_runs(struct profile *profile)
{
	AUTO_ARRAY run_array ranks = { 0 };
	struct word_list unranked = { 0 };

	ARRAY_EACH(run, &profile->runs)
		if (run->rank >= 0)
			ARRAY_ADD(&ranks, run);
	/* To look at one rank alone is a choice, not an oversight. */
	if (ranks.count > 1) {
		warn_of_ranks(profile, &ranks);
		ARRAY_EACH(run, &profile->runs)
			if (run->rank < 0)
				word_list_add(&unranked, "%s", run->path);
		profile_warn_of_list(profile, "merged with the ranks, but no rank of any job",
				     &unranked);
	}
	if (profile->unit == UNIT_TICKS && rates_differ(profile))
		profile_warn(
			profile,
			"these traces' clocks tick at different rates, so their ticks do not add up; use --unit=ns");
}
