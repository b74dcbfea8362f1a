#include "trace/working_file.h"
#include "base/array.h"
#include "base/memory.h"
#include "base/now.h"
#include "shared/format/space_word.h"
#include "shared/format/working_name.h"
#include "trace/header.h"
#include "trace/running.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The run may deliver its working file between our finding and our opening it, but only once. */
#define OPEN_ATTEMPTS 2

static const char *last_component(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static char *beside(const char *path, const char *name)
{
	return memory_format("%.*s%s", (int)(last_component(path) - path), path, name);
}

/* In version 1 a working file named itself. */
static bool is_placeholder(const struct trace_header *header, const struct trace_file *file)
{
	return header->moved_to.offset &&
	       (header->version > 1 || file->bytes < space_word_file(header->space));
}

static bool read_files(const struct trace_file *file, const struct trace_header *header,
		       struct trace_files *files)
{
	return header->files && trace_file_read(file, header->files, files, sizeof(*files));
}

static bool holds_run(const char *path, uint64_t run_id)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);

	return !error && header.run_id == run_id && !is_placeholder(&header, &file);
}

/* Both files may have moved together, or this is a copy and the original has been delivered. */
static char *find_named(const char *path, struct trace_file *file,
			const struct trace_header *header)
{
	AUTO_FREE char *named = trace_file_read_text(file, header->moved_to, NULL);
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *nearby = beside(real ?: path, last_component(named));
	AUTO_FREE char *delivered = memory_copy_prefix(named, working_name_stem_bytes(named));
	AUTO_FREE char *old = memory_format("%s" LIVENESS_OLD_SUFFIX, delivered);
	const char *candidates[] = { nearby, named, path, delivered, old };

	for (size_t i = 0; i < COUNT_OF(candidates); i++)
		if (holds_run(candidates[i], header->run_id))
			return memory_copy_string(candidates[i]);
	return NULL;
}

/* Returns 0 where the file system does not keep it. */
static uint64_t birth_ns(int descriptor)
{
	struct statx status;

	if (statx(descriptor, "", AT_EMPTY_PATH, STATX_BTIME, &status) ||
	    !(status.stx_mask & STATX_BTIME))
		return 0;
	return status.stx_btime.tv_sec * NS_PER_SECOND + status.stx_btime.tv_nsec;
}

/* Returns when its run began, or 0. A file that is younger than it has only inherited the inode. */
static uint64_t start_if_placeholder_was(const char *working_path, int descriptor)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	struct trace_files files;
	struct stat status;
	AUTO_ERROR struct error *error = header_open(working_path, &file, &header);

	if (error || !read_files(&file, &header, &files) || fstat(descriptor, &status) ||
	    status.st_ino != files.placeholder_inode ||
	    birth_ns(descriptor) > birth_ns(file.descriptor))
		return 0;
	return header.start_realtime_ns;
}

/* A placeholder that was overwritten names nothing, but its working file knows it. */
static char *find_unnamed(const char *path, int descriptor)
{
	const char *name = last_component(path);
	AUTO_FREE char *directory_path = beside(path, ".");
	DIR *directory = descriptor < 0 ? NULL : opendir(directory_path);
	char *newest = NULL;
	uint64_t newest_ns = 0;

	if (!directory)
		return NULL;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (working_name_stem_bytes(entry->d_name) != strlen(name) ||
		    strncmp(entry->d_name, name, strlen(name)) != 0)
			continue;

		AUTO_FREE char *candidate = beside(path, entry->d_name);
		uint64_t start_ns = start_if_placeholder_was(candidate, descriptor);

		if (start_ns > newest_ns) {
			free(newest);
			newest = TAKE(candidate);
			newest_ns = start_ns;
		}
	}
	closedir(directory);
	return newest;
}

/* Returns NULL if `path` leads to no other file. */
static char *find(const char *path, bool is_trace, struct trace_file *file,
		  const struct trace_header *header)
{
	if (!is_trace)
		return find_unnamed(path, file->descriptor);
	return header->moved_to.offset ? find_named(path, file, header) : NULL;
}

char *working_file_find(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);

	return find(path, !error, &file, &header);
}

struct error *working_file_follow(const char *path, struct error *error, struct trace_file *file,
				  struct trace_header *header)
{
	for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
		AUTO_FREE char *found = find(path, !error, file, header);
		struct trace_file working;
		struct trace_header working_header;

		if (!found)
			break;

		AUTO_ERROR struct error *failure = header_open(found, &working, &working_header);

		if (failure || is_placeholder(&working_header, &working)) {
			trace_file_close(&working);
			continue;
		}
		trace_file_close(file);
		*file = working;
		*header = working_header;
		header->moved_to = (struct trace_text){ 0 };
		error_destroy(error);
		return NULL;
	}
	return error;
}

struct error *working_file_open(const char *path, struct trace_file *file,
				struct trace_header *header)
{
	return working_file_follow(path, header_open(path, file, header), file, header);
}

int working_file_open_to_change(const char *path)
{
	for (int attempt = 1;; attempt++) {
		AUTO_FREE char *found = working_file_find(path);
		int descriptor = open(found ?: path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
		struct trace_file file = { .descriptor = descriptor };

		if (attempt == OPEN_ATTEMPTS ||
		    (descriptor >= 0 &&
		     !trace_file_word(&file, offsetof(struct trace_header, moved_to))))
			return descriptor;
		cleanup_descriptor(&descriptor);
	}
}

bool working_file_is_copied(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	struct trace_files files;
	struct stat named;
	struct stat opened;
	AUTO_ERROR struct error *error = working_file_open(path, &file, &header);

	if (error || !read_files(&file, &header, &files) || stat(path, &named) ||
	    fstat(file.descriptor, &opened))
		return false;
	return opened.st_ino != files.working_inode ||
	       (named.st_ino != opened.st_ino && named.st_ino != files.placeholder_inode);
}

/* What somebody else has written over the placeholder is theirs, and stays. */
static char *find_deliverable(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);
	AUTO_FREE char *found = error && file.bytes ? NULL : find(path, !error, &file, &header);

	return found && working_name_stem_bytes(found) ? TAKE(found) : NULL;
}

void working_file_deliver(const char *path)
{
	AUTO_FREE char *working_path = find_deliverable(path);

	if (!working_path || working_file_is_copied(path) || run_may_be_live(working_path))
		return;

	AUTO_CLOSE int descriptor = open(working_path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	struct trace_header *header =
		mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

	if (header == MAP_FAILED)
		return;
	/* A process that has just noted its ending may be doing the same, under this lock. */
	if (resizing_try(header, getpid(), process_id_is_free)) {
		if (holds_run(working_path, header->run_id))
			(void)!rename(working_path, path);
		resizing_end(header);
	}
	munmap(header, sizeof(*header));
}
