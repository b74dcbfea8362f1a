#include "tally/launches.h"
#include "shared/text/text.h"
#include <string.h>

static uint64_t pid_key(const struct catalog *catalog, uint32_t pid)
{
	return map_pair(pid, catalog->process.pid_namespace);
}

/* `newest` leads from a pid to the last program that was executed under it. */
static bool is_missing(const struct catalog *catalog, const struct trace_launch *launch,
		       const struct map *newest)
{
	uint32_t pid = launch->record.id;
	const struct catalog *program = map_get_pointer(newest, pid_key(catalog, pid));

	/* After an exec that worked, the program that made it does nothing more. */
	if (launch->record.flags & LAUNCH_FAILED ||
	    (pid == catalog->process.pid && catalog->process.ending != ENDING_EXEC))
		return false;
	return !program || program == catalog || program->process.start_ticks < launch->ticks;
}

static void count(struct run *run, struct map *positions, const char *path)
{
	uint64_t key = text_hash(TEXT_HASH_SEED, path, strlen(path)) | 1;

	if (!map_get(positions, key)) {
		ARRAY_ADD(&run->unrecorded, (struct unrecorded){ memory_copy_string(path), 0 });
		map_set(positions, key, run->unrecorded.count);
	}
	run->unrecorded.items[map_get(positions, key) - 1].count++;
}

void launches_find_unrecorded(struct run *run, const struct trace *trace)
{
	AUTO_MAP struct map newest = { 0 };
	AUTO_MAP struct map positions = { 0 };

	ARRAY_EACH(catalog, &trace->catalogs)
		if (!(*catalog)->process.forked_from && (*catalog)->process.pid)
			map_set_pointer(&newest, pid_key(*catalog, (*catalog)->process.pid),
					*catalog);
	ARRAY_EACH(catalog, &trace->catalogs)
		ARRAY_EACH(launch, &(*catalog)->launches)
			if (is_missing(*catalog, *launch, &newest))
				count(run, &positions, (*launch)->path);
}
