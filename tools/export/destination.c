#include "export/destination.h"
#include "base/array.h"
#include "shared/format/trace_format.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* The fastest level already makes a Chrome trace ten times smaller. */
#define FASTEST_WRITING "wb1"

static ssize_t write_bytes(void *file, const char *bytes, size_t count)
{
	return (ssize_t)gzfwrite(bytes, 1, count, file);
}

static int close_file(void *file)
{
	return gzclose(file) == Z_OK ? 0 : EOF;
}

/* A stream that compresses into the descriptor, and closes it. NULL if there is no memory. */
static FILE *gzip_stream(int descriptor)
{
	cookie_io_functions_t functions = { .write = write_bytes, .close = close_file };
	gzFile file = gzdopen(descriptor, FASTEST_WRITING);

	return file ? fopencookie(file, "w", functions) : NULL;
}

#define BUFFER_BYTES (1 << 18)

/* Static, for the signal handler. Empty while there is no draft. */
static char draft_path[PATH_MAX];

static void remove_draft(void)
{
	if (*draft_path)
		unlink(draft_path);
	*draft_path = '\0';
}

static void die_without_draft(int number)
{
	remove_draft();
	signal(number, SIG_DFL);
	raise(number);
}

static void guard_draft(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU };

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (signal(endings[i], die_without_draft) == SIG_IGN)
			signal(endings[i], SIG_IGN);
	signal(SIGXFSZ, SIG_IGN); /* The write then fails, and says why. */
	atexit(remove_draft);
}

static bool is_trace(const char *path)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	char magic[TRACE_MAGIC_BYTES];

	return read(descriptor, magic, sizeof(magic)) == sizeof(magic) &&
	       !memcmp(magic, TRACE_MAGIC, sizeof(magic));
}

static bool is_standard_output(const struct stat *file)
{
	struct stat output;

	return !fstat(STDOUT_FILENO, &output) && output.st_dev == file->st_dev &&
	       output.st_ino == file->st_ino;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

/* `old` describes the file to replace, or is NULL. Returns -1 and sets errno on failure. */
static int open_draft(struct destination *destination, const char *path, const struct stat *old)
{
	if (old && access(path, W_OK))
		return -1;
	destination->final_path = old ? realpath(path, NULL) : memory_copy_string(path);
	if (!destination->final_path)
		return -1;

	AUTO_FREE char *directory = memory_copy_string(destination->final_path);

	guard_draft();
	snprintf(draft_path, sizeof(draft_path), "%s/.tscreport.XXXXXX", dirname(directory));

	int descriptor = mkostemp(draft_path, O_CLOEXEC);

	if (descriptor < 0)
		*draft_path = '\0';
	else
		fchmod(descriptor, old ? old->st_mode & ACCESSPERMS : mode_of_new_files());
	return descriptor;
}

struct error *destination_open(struct destination *destination, const char *path, bool is_gzipped)
{
	static char buffer[BUFFER_BYTES];
	bool is_named = path && strcmp(path, "-");
	struct stat old;
	bool exists = !(is_named ? stat(path, &old) : fstat(STDOUT_FILENO, &old));
	int descriptor;

	*destination = (struct destination){ .name = is_named ? path : "standard output" };
	if (exists && S_ISREG(old.st_mode) && is_trace(is_named ? path : "/dev/stdout"))
		return error_create("%s is a trace, and an export will not overwrite it",
				    destination->name);
	if (!is_named || (exists && is_standard_output(&old)))
		descriptor = dup(STDOUT_FILENO);
	else if (exists && !S_ISREG(old.st_mode))
		descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	else
		descriptor = open_draft(destination, path, exists ? &old : NULL);
	if (descriptor < 0)
		return error_from_errno(errno, "cannot write %s", destination->name);
	if (is_gzipped && isatty(descriptor)) {
		close(descriptor);
		return error_create("this format is binary and not for a terminal; use -o FILE");
	}
	destination->stream =
		memory_check(is_gzipped ? gzip_stream(descriptor) : fdopen(descriptor, "w"));
	setvbuf(destination->stream, buffer, _IOFBF, sizeof(buffer));
	return NULL;
}

struct error *destination_commit(struct destination *destination)
{
	bool has_failed = ferror(destination->stream);

	if (fclose(TAKE(destination->stream)) || has_failed ||
	    (destination->final_path && rename(draft_path, destination->final_path)))
		return error_from_errno(errno, "cannot write %s", destination->name);
	*draft_path = '\0';
	return NULL;
}

void destination_deinit(struct destination *destination)
{
	if (destination->stream)
		fclose(destination->stream);
	remove_draft();
	free(destination->final_path);
}
