#include "symbols/perf_map.h"
#include "base/array.h"
#include "base/cleanup.h"
#include "base/now.h"
#include "base/words.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* File times lag behind the clock. */
#define SLACK_SECONDS 2

/* No function is longer, and each look-up searches as far back as the longest. */
#define MOST_CODE_BYTES (16 << 20)

struct entry {
	uint64_t start;
	uint32_t bytes;
	uint32_t line;
	char *name;
};

struct perf_map {
	ARRAY(struct entry) entries; /* by start */
	uint32_t most_bytes;
};

/* Anyone may put a file or a link in /tmp, so only a plain file is read. */
static FILE *open_if_fresh(uint32_t pid, uint64_t start_realtime_ns)
{
	int fd = open(words_format("/tmp/perf-%u.map", pid).text,
		      O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_mtime + SLACK_SECONDS >= (time_t)(start_realtime_ns / NS_PER_SECOND))
		return memory_check(fdopen(fd, "r"));
	close(fd);
	return NULL;
}

/* A line has a start and a length in hexadecimal, and then the name. */
static void add_line(struct perf_map *map, char *line)
{
	uint64_t start = strtoull(line, &line, 16);
	uint64_t bytes = strtoull(line, &line, 16);
	const char *name = line + strspn(line, " \t");
	size_t name_bytes = strcspn(name, "\r\n");

	if (!bytes || bytes > MOST_CODE_BYTES || name == line || !name_bytes)
		return;
	ARRAY_ADD(&map->entries, (struct entry){ start, bytes, map->entries.count,
						 memory_copy_prefix(name, name_bytes) });
	if (bytes > map->most_bytes)
		map->most_bytes = bytes;
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct entry *)left)->start, ((const struct entry *)right)->start);
}

struct perf_map *perf_map_open(uint32_t pid, uint64_t start_realtime_ns)
{
	struct perf_map *map = memory_zeroed(1, sizeof(*map));
	AUTO_FCLOSE FILE *file = open_if_fresh(pid, start_realtime_ns);
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	while (file && getline(&line, &capacity, file) > 0)
		add_line(map, line);
	ARRAY_SORT(&map->entries, compare_starts);
	return map;
}

void perf_map_close(struct perf_map *map)
{
	ARRAY_EACH(entry, &map->entries)
		free(entry->name);
	ARRAY_FREE(&map->entries);
	free(map);
}

/* A runtime uses an address again and again, and the latest line wins. */
const char *perf_map_find(const struct perf_map *map, uint64_t address)
{
	const struct entry *entries = map->entries.items;
	const struct entry *latest = NULL;
	size_t after = 0;

	for (size_t end = map->entries.count; after < end;) {
		size_t middle = after + (end - after) / 2;

		if (entries[middle].start <= address)
			after = middle + 1;
		else
			end = middle;
	}
	while (after-- && address - entries[after].start < map->most_bytes)
		if (address - entries[after].start < entries[after].bytes &&
		    (!latest || entries[after].line > latest->line))
			latest = &entries[after];
	return latest ? latest->name : NULL;
}
