#include "trace/file.h"
#include "base/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define OFFSET_ALIGNMENT 8
/* More than the kernel lets a command line or a variable hold. */
#define MAX_TEXT_BYTES (16 << 20)

struct error *trace_file_open(const char *path, struct trace_file *file)
{
	/* Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused. */
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	*file = (struct trace_file){ .descriptor = -1 };
	if (descriptor < 0 || fstat(descriptor, &status))
		return error_from_errno(errno, "%s", path);
	if (S_ISDIR(status.st_mode))
		return error_from_errno(EISDIR, "%s", path);
	if (!S_ISREG(status.st_mode))
		return error_create(
			"%s: not a regular file; a trace cannot be read from a pipe or a device",
			path);
	file->descriptor = descriptor;
	file->bytes = status.st_size;
	descriptor = -1; /* NOLINT(clang-analyzer-deadcode.DeadStores): the guard reads it */
	return NULL;
}

bool trace_file_open_inside(struct trace_file *outer, struct trace_text part,
			    struct trace_file *file)
{
	uint64_t held = part.bytes;

	*file = (struct trace_file){ .descriptor = -1, .base = part.offset, .bytes = part.bytes };
	if (trace_file_claim(outer, part.offset, &held) && held == part.bytes)
		file->descriptor = fcntl(outer->descriptor, F_DUPFD_CLOEXEC, 0);
	return file->descriptor >= 0;
}

char *trace_file_descriptor_path(int descriptor)
{
	return memory_format("/proc/self/fd/%d", descriptor);
}

struct trace_file trace_file_over_store(const struct store *store)
{
	return (struct trace_file){ .descriptor = -1, .store = store };
}

void trace_file_close(struct trace_file *file)
{
	cleanup_descriptor(&file->descriptor);
	map_deinit(&file->claimed_offsets);
	ARRAY_FREE(&file->undo);
	file->descriptor = -1;
}

void undo_in_copy(const struct trace_undo *undo, uint64_t offset, void *copy, size_t bytes)
{
	for (size_t i = 0; i < COUNT_OF(undo->words); i++) {
		uint64_t at = undo->offset + i * WORD_BYTES - offset;

		if (at < bytes && bytes - at >= WORD_BYTES)
			memcpy((char *)copy + at, &undo->words[i], WORD_BYTES);
	}
}

size_t trace_file_read_some(const struct trace_file *file, uint64_t offset, void *buffer,
			    size_t bytes)
{
	size_t done = 0;

	if (file->store) {
		memcpy(buffer, store_at(file->store, offset), bytes);
		return bytes;
	}
	if (file->base && offset >= file->bytes)
		return 0;
	if (file->base && bytes > file->bytes - offset)
		bytes = file->bytes - offset;
	while (done < bytes) {
		ssize_t got = pread(file->descriptor, (char *)buffer + done, bytes - done,
				    (off_t)(file->base + offset + done));

		if (got > 0)
			done += got;
		else if (got == 0 || errno != EINTR)
			break;
	}
	for (size_t i = file->undo.count; i--;)
		undo_in_copy(&file->undo.items[i], offset, buffer, done);
	return done;
}

static bool lies_inside(const struct trace_file *file, uint64_t offset, uint64_t bytes)
{
	return offset <= file->bytes && bytes <= file->bytes - offset;
}

/* A live file may have grown since it was opened. */
static uint64_t bytes_held(struct trace_file *file, uint64_t offset, uint64_t bytes)
{
	struct stat status;

	if (!file->base &&
	    (!lies_inside(file, offset, bytes) || !lies_inside(file, file->claimed_bytes, bytes)) &&
	    !fstat(file->descriptor, &status) && (uint64_t)status.st_size > file->bytes)
		file->bytes = status.st_size;
	if (lies_inside(file, offset, bytes))
		return bytes;
	return offset < file->bytes ? file->bytes - offset : 0;
}

bool trace_file_claim(struct trace_file *file, uint64_t offset, uint64_t *bytes)
{
	if (file->store)
		return true;
	if (offset % OFFSET_ALIGNMENT || offset < TRACE_LEAST_HEADER_BYTES ||
	    map_get(&file->claimed_offsets, offset | file->attempt))
		return false;
	*bytes = bytes_held(file, offset, *bytes);
	if (!*bytes || !lies_inside(file, file->claimed_bytes, *bytes))
		return false;
	map_set(&file->claimed_offsets, offset | file->attempt, true);
	file->claimed_bytes += *bytes;
	return true;
}

bool trace_file_read_part(struct trace_file *file, const char *part, uint64_t offset, void *buffer,
			  size_t bytes)
{
	if (trace_file_claim(file, offset, &(uint64_t){ bytes }) &&
	    trace_file_read(file, offset, buffer, bytes))
		return true;
	return trace_file_damaged(file, part, offset);
}

char *trace_file_read_text(struct trace_file *file, struct trace_text text, size_t *bytes)
{
	uint64_t wanted = text.offset && text.bytes <= MAX_TEXT_BYTES ? text.bytes : 0;
	uint64_t held = bytes_held(file, text.offset, wanted);
	char *chars = memory_zeroed(held + 1, 1);
	size_t got = trace_file_read_some(file, text.offset, chars, held);

	if (text.offset && got != text.bytes)
		trace_file_damaged(file, "text", text.offset);
	if (bytes)
		*bytes = got;
	return chars;
}

bool trace_file_damaged(struct trace_file *file, const char *part, uint64_t offset)
{
	if (!file->damage.count++) {
		file->damage.first_part = part;
		file->damage.first_offset = offset;
	}
	return false;
}

void trace_file_rewind(struct trace_file *file)
{
	map_deinit(&file->claimed_offsets);
	file->claimed_bytes = 0;
}
