#include "symbols/mapped_files.h"
#include "base/words.h"
#include "shared/select/system_path.h"
#include "shared/text/span.h"
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

struct mapped_file {
	char *name;
	char *path;
	uint64_t inode;
};

static ARRAY(struct mapped_file) files;
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;

struct mapping mapping_parse(char *line)
{
	struct mapping mapping = { .start = strtoull(line, &line, 16) };

	mapping.end = strtoull(line + 1, &line, 16);
	mapping.is_code = line[strlen(" rw")] == 'x';
	mapping.offset = strtoull(line + strlen(" rwxp"), &line, 16);
	mapping.inode = strtoull(strchrnul(line + 1, ' '), &line, 10);
	mapping.name = line += strspn(line, " ");

	struct span name = span_over(line, strcspn(line, "\n"));

	span_take_suffix(&name, PATH_DELETED_SUFFIX);
	line[span_bytes(name)] = '\0';
	return mapping;
}

/* Its own name comes first, since debug files may lie beside it. Only root can use the second. */
char *mapping_find_file(pid_t pid, const struct mapping *mapping)
{
	AUTO_FREE char *mapped = memory_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
					       mapping->start, mapping->end);
	AUTO_FREE char *rooted = memory_format("/proc/%d/root%s", pid, mapping->name);
	AUTO_FREE char *program = memory_format("/proc/%d/exe", pid);
	const char *paths[] = { mapping->name, mapped, rooted, program };
	struct stat status;

	for (size_t i = 0; mapping->inode && i < COUNT_OF(paths); i++)
		if (!stat(paths[i], &status) && S_ISREG(status.st_mode) &&
		    (paths[i] == mapped || status.st_ino == mapping->inode))
			return memory_copy_string(paths[i]);
	return NULL;
}

static void remember(pid_t pid, const struct mapping *mapping)
{
	ARRAY_EACH(file, &files)
		if (file->inode == mapping->inode && !strcmp(file->name, mapping->name) &&
		    !access(file->path, F_OK))
			return;

	char *path = mapping_find_file(pid, mapping);

	if (path)
		ARRAY_ADD(&files, (struct mapped_file){ memory_copy_string(mapping->name), path,
							mapping->inode });
}

void mapped_files_add(pid_t pid, string_array *names)
{
	AUTO_FCLOSE FILE *maps = fopen(words_format("/proc/%d/maps", pid).text, "re");
	AUTO_FREE char *line = NULL;

	pthread_mutex_lock(&files_lock);
	for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
		struct mapping mapping = mapping_parse(line);

		if (!mapping.is_code || *mapping.name != '/')
			continue;
		remember(pid, &mapping);
		if (names)
			ARRAY_ADD(names, memory_copy_string(mapping.name));
	}
	pthread_mutex_unlock(&files_lock);
}

/* The loader knows a library as libz.so.1, and the kernel as libz.so.1.3 or libz-1.3.so. */
static bool are_akin(const char *left, const char *right)
{
	size_t bytes = strcspn(left = basename(left), ".- ");

	return strcspn(right = basename(right), ".- ") == bytes && !memcmp(left, right, bytes);
}

void mapped_files_find(const char *name, bool is_loose, string_array *paths)
{
	pthread_mutex_lock(&files_lock);
	ARRAY_EACH(file, &files)
		if (is_loose ? are_akin(file->name, name) : !strcmp(file->name, name))
			ARRAY_ADD(paths, file->path);
	pthread_mutex_unlock(&files_lock);
}
