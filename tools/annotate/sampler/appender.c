#include "annotate/sampler/appender.h"
#include "base/memory.h"
#include "shared/format/space_word.h"
#include "trace/running.h"
#include "trace/working_file.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

int appender_open(struct appender *appender, const char *path)
{
	int descriptor = working_file_open_to_change(path);

	*appender = (struct appender){ .descriptor = descriptor, .header = &appender->copy };
	if (descriptor < 0)
		return errno;
	if (pread(descriptor, &appender->copy, sizeof(appender->copy), 0) != sizeof(appender->copy))
		return EIO;

	void *mapped = mmap(NULL, sizeof(appender->copy), PROT_READ | PROT_WRITE, MAP_SHARED,
			    descriptor, 0);

	/* A file system that takes no shared mapping has no other writer of this file either. */
	if (mapped == MAP_FAILED)
		return errno == ENODEV || errno == EINVAL ? 0 : errno;
	appender->header = mapped;
	return 0;
}

void appender_close(struct appender *appender)
{
	if (appender->header != &appender->copy)
		munmap(appender->header, sizeof(*appender->header));
	cleanup_descriptor(&appender->descriptor);
}

/* The run began in our child, and so in our own pid namespace. */
static int grow(const struct appender *appender, uint64_t bytes)
{
	struct trace_header *header = appender->header;

	if (bytes > SPACE_MAX_FILE_BYTES)
		return EFBIG;
	for (int waits = 0; !resizing_try(header, getpid(), process_id_is_free); waits++) {
		if (waits == RESIZING_WAITS)
			return EBUSY;
		nanosleep(&(struct timespec){ .tv_nsec = RESIZING_WAIT_NS }, NULL);
	}

	int error = 0;

	if (bytes > space_word_file(space_word_load(header))) {
		if (ftruncate(appender->descriptor, (off_t)bytes))
			error = errno;
		else
			space_word_note_growth(header, bytes);
	}
	resizing_end(header);
	return error;
}

int appender_take_room(const struct appender *appender, uint64_t bytes, uint64_t *offset)
{
	for (int error = 0;;) {
		uint64_t word = space_word_load(appender->header);
		uint64_t end = space_word_used(word) + space_whole_units(bytes);

		*offset = space_word_used(word);
		if (end > space_word_file(word))
			error = grow(appender, end);
		else if (space_word_replace(appender->header, word,
					    space_word(space_word_file(word), end)))
			return 0;
		if (error)
			return error;
	}
}

int appender_write(const struct appender *appender, const void *data, size_t bytes, uint64_t offset)
{
	for (size_t done = 0; done < bytes;) {
		ssize_t written = pwrite(appender->descriptor, (const char *)data + done,
					 bytes - done, (off_t)(offset + done));

		if (written <= 0)
			return written ? errno : EIO;
		done += written;
	}
	return 0;
}

int appender_prepend(struct appender *appender, const struct trace_record *head, size_t head_bytes,
		     const void *tail, size_t tail_bytes)
{
	size_t words = (head_bytes + tail_bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	size_t record_bytes = words * sizeof(uint64_t);
	size_t bytes = space_whole_units(sizeof(struct trace_block) + record_bytes);
	AUTO_FREE struct trace_block *block = memory_zeroed(bytes, 1);
	struct trace_record *record = memcpy(block + 1, head, head_bytes);

	*block = (struct trace_block){ appender->first_block, record_bytes, record_bytes };
	record->words = words;
	if (tail_bytes)
		memcpy((char *)record + head_bytes, tail, tail_bytes);
	return appender_take_room(appender, bytes, &appender->first_block)
		       ?: appender_write(appender, block, bytes, appender->first_block);
}

int appender_publish(struct appender *appender)
{
	/* Pairs with a reader's copy of the header: the stream is whole before it is named. */
	__atomic_store_n(&appender->header->samples, appender->first_block, __ATOMIC_RELEASE);
	return appender->header == &appender->copy
		       ? appender_write(appender, &appender->copy, sizeof(appender->copy), 0)
		       : 0;
}
