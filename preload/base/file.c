#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "shared/text/text.h"
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* A list of every function in a large program is a few megabytes. */
#define MAX_WHOLE_FILE_BYTES (64 << 20)
#define LINE_BYTES 1024

bool file_read_short(const char *path, char *text, uint64_t capacity)
{
	int fd = sys_open(path, O_RDONLY, 0);

	text[0] = '\0';
	if (fd < 0)
		return false;

	long bytes = sys(SYS_read, fd, text, capacity - 1);

	sys_close(fd);
	if (bytes >= 0)
		text[bytes] = '\0';
	return bytes >= 0;
}

/* A pipe has no size to ask for, so the buffer doubles until the file ends. */
static int read_to_end(int fd, char **text, size_t *bytes)
{
	size_t capacity = page_bytes;

	*bytes = 0;
	for (*text = memory_map(capacity); *text;) {
		long got = sys(SYS_read, fd, *text + *bytes, capacity - *bytes);

		if (got <= 0)
			return (int)got;
		*bytes += got;
		if (*bytes < capacity)
			continue;

		char *larger = capacity < MAX_WHOLE_FILE_BYTES ? memory_map(2 * capacity) : NULL;

		if (larger)
			memcpy(larger, *text, capacity);
		memory_unmap(*text, capacity);
		*text = larger;
		capacity *= 2;
	}
	return capacity > MAX_WHOLE_FILE_BYTES ? -EFBIG : -ENOMEM;
}

int file_read_whole(const char *path, char **text, size_t *bytes)
{
	/* Opening a FIFO that nobody writes would hang the program. Reads may still wait. */
	int fd = sys_open(path, O_RDONLY | O_NONBLOCK, 0);

	if (fd < 0)
		return fd;
	sys(SYS_fcntl, fd, F_SETFL, 0);

	int error = read_to_end(fd, text, bytes);

	sys_close(fd);
	return error;
}

char *file_absolute_path(const char *path)
{
	if (path[0] == '/')
		return memory_keep_string(path);

	size_t capacity = PATH_MAX + strlen(path) + 1;
	char *buffer = memory_map(capacity);
	long directory_bytes = buffer ? sys(SYS_getcwd, buffer, PATH_MAX) : -ENOMEM;
	char *absolute = NULL;

	if (directory_bytes > 0 && buffer[0] == '/') {
		struct text text = { buffer, capacity, directory_bytes - 1, false };

		if (text.length > 1)
			text_add(&text, "/");
		text_add(&text, strncmp(path, "./", 2) == 0 ? path + 2 : path);
		absolute = memory_keep_string(buffer);
	}
	memory_unmap(buffer, capacity);
	return absolute;
}

/* A closed pipe or a full file behind stderr raises a signal that the program never caused. */
static void write_quietly(const char *bytes, size_t count)
{
	const uint64_t raised = 1ULL << (SIGPIPE - 1) | 1ULL << (SIGXFSZ - 1);
	uint64_t mask = 0;

	sys(SYS_rt_sigprocmask, SIG_BLOCK, &raised, &mask, sizeof(mask));

	long written = sys(SYS_write, STDERR_FILENO, bytes, count);

	if (written == -EPIPE || written == -EFBIG)
		sys(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){ 0 }, sizeof(raised));
	sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

void complain(const char *first, ...)
{
	char line[LINE_BYTES];
	struct text text = text_over(line, sizeof(line));
	va_list pieces;

	text_add(&text, "tscprof: ");
	va_start(pieces, first);
	for (const char *piece = first; piece; piece = va_arg(pieces, const char *))
		text_add_printable(&text, piece, strlen(piece));
	va_end(pieces);
	line[text.length] = '\n';
	write_quietly(line, text.length + 1);
}

void complain_of_error(const char *what, const char *path, int error, const char *consequence)
{
	char cause[ERROR_TEXT_BYTES];
	struct text text = text_over(cause, sizeof(cause));

	text_add_error(&text, error);
	complain(what, " '", path, "': ", cause, "; ", consequence, NULL);
}
