#include "tscprof/gather.h"
#include "annotate/sampler/appender.h"
#include "shared/format/space_word.h"
#include "trace/running.h"
#include "trace/trace.h"
#include <errno.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

/* A file system may compress a trace this well. A file with more holes could fill our disk. */
#define MOST_BYTES_PER_STORED_BYTE 64

/* A child that has only just been started is in no list, and may hold no lock. */
static bool expects_arrival(const struct trace *part)
{
	struct trace_files files;

	return !trace_file_read(&part->file, part->header.files, &files, sizeof(files)) ||
	       files.arriving_forks ||
	       (files.last_launch_pid && !process_id_is_free(files.last_launch_pid));
}

static bool has_ended(struct trace *trace)
{
	for (size_t i = 0; i < trace_part_count(trace); i++) {
		struct trace *part = trace_part(trace, i);

		if (expects_arrival(part) || trace_file_may_be_live(&part->file))
			return false;
	}
	return true;
}

static int copy(const struct trace *annex, int descriptor, struct trace_text to)
{
	if (lseek(descriptor, (off_t)to.offset, SEEK_SET) < 0)
		return errno;
	for (off_t done = 0; (uint64_t)done < to.bytes;) {
		ssize_t sent = sendfile(descriptor, annex->file.descriptor, &done, to.bytes - done);

		if (sent <= 0)
			return sent ? errno : EIO;
	}
	return 0;
}

/* The entry is named last, and the file goes after that, so a kill at any point loses nothing. */
static int gather(struct appender *appender, const struct trace *annex)
{
	uint64_t link = appender->header->files + offsetof(struct trace_files, last_annex);
	struct trace_annex entry = { .inode = annex->entry.inode, .user = annex->entry.user };
	uint64_t offset = 0;
	struct stat status;

	entry.gathered.bytes = space_word_used(
		trace_file_word(&annex->file, offsetof(struct trace_header, space)));
	entry.previous = trace_file_word(&annex->whole->file, link);
	if (fstat(annex->file.descriptor, &status))
		return errno;
	if (entry.gathered.bytes / MOST_BYTES_PER_STORED_BYTE >
	    (uint64_t)status.st_blocks * S_BLKSIZE)
		return EFBIG;
	return appender_take_room(appender, entry.gathered.bytes, &entry.gathered.offset)
		       ?: copy(annex, appender->descriptor, entry.gathered)
		       ?: appender_take_room(appender, sizeof(entry), &offset)
		       ?: appender_write(appender, &entry, sizeof(entry), offset)
		       ?: appender_write(appender, &offset, sizeof(offset), link)
		       ?: unlink(annex->annex_path) ? errno : 0;
}

/* The trace grew before the run gave up its rights, and nobody was left who could cut it back. */
static int trim(const struct appender *appender)
{
	uint64_t used_bytes = space_word_used(space_word_load(appender->header));
	uint64_t word = space_word(used_bytes, used_bytes);

	return appender_write(appender, &word, sizeof(word), offsetof(struct trace_header, space))
		       ?: ftruncate(appender->descriptor, (off_t)used_bytes) ? errno
									     : 0;
}

struct error *gather_annexes(const char *path)
{
	AUTO_TRACE struct trace trace;
	AUTO_ERROR struct error *unread = trace_peek(path, &trace);

	if (unread || !trace.annexes.count || !has_ended(&trace))
		return NULL;

	CLEANUP(appender_close) struct appender appender;
	int error = appender_open(&appender, path);

	ARRAY_EACH(annex, &trace.annexes)
		if ((*annex)->annex_path && (error = error ?: gather(&appender, *annex)))
			return error_from_errno(error, "cannot move %s into %s",
						(*annex)->annex_path, path);
	error = error ?: trim(&appender);
	return error ? error_from_errno(error, "cannot trim %s", path) : NULL;
}
