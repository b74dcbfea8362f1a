#include "views/diff/repeats.h"
#include "load/load.h"

struct job {
	uint64_t hash;
	int64_t rank_count;

	size_t repeat; /* 1 + the index of its newest */
};

struct grouping {
	struct intern_table traces;
	struct intern_table jobs;
	struct map ranks; /* by repeat and rank */
};

/* A launcher may not name its jobs, or reuse a name, so a rank that comes again begins another. */
static name_array *repeat_for(struct repeats *repeats, struct grouping *grouping,
			      const struct trace_header *header)
{
	if (header->rank < 0)
		return ARRAY_ADD(&repeats->list, (name_array){ 0 });

	struct job identity = { .hash = header->job_hash, .rank_count = header->rank_count };
	struct job *job = INTERN(&grouping->jobs, &identity, repeat, NULL);

	if (!job->repeat || map_get(&grouping->ranks, map_pair(job->repeat, header->rank))) {
		ARRAY_ADD(&repeats->list, (name_array){ 0 });
		job->repeat = repeats->list.count;
	}
	map_set(&grouping->ranks, map_pair(job->repeat, header->rank), true);
	return &repeats->list.items[job->repeat - 1];
}

struct error *repeats_find(const name_array *paths, struct repeats *repeats)
{
	struct grouping grouping = { 0 };
	struct error *error = NULL;

	ARRAY_EACH(path, paths) {
		AUTO_TRACE struct trace trace;

		if ((error = trace_peek(*path, &trace)))
			break;
		ARRAY_ADD(profile_is_first_sight(&grouping.traces, &trace.header)
				  ? repeat_for(repeats, &grouping, &trace.header)
				  : &repeats->duplicates,
			  *path);
	}
	intern_deinit(&grouping.traces);
	intern_deinit(&grouping.jobs);
	map_deinit(&grouping.ranks);
	return error;
}

void repeats_deinit(struct repeats *repeats)
{
	ARRAY_EACH(paths, &repeats->list)
		ARRAY_FREE(paths);
	ARRAY_FREE(&repeats->list);
	ARRAY_FREE(&repeats->duplicates);
}
