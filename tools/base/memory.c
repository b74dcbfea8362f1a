#include "base/memory.h"
#include "base/error.h"
#include <errno.h>
#include <string.h>

void memory_exhausted(void)
{
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	_exit(EXIT_TROUBLE);
}

void *memory_check(void *memory)
{
	if (!memory)
		memory_exhausted();
	return memory;
}

void *memory_zeroed(size_t count, size_t item_bytes)
{
	return memory_check(calloc(count ? count : 1, item_bytes ? item_bytes : 1));
}

void *memory_resize(void *memory, size_t count, size_t item_bytes)
{
	return memory_check(reallocarray(memory, count ? count : 1, item_bytes));
}

char *memory_copy_string(const char *string)
{
	return memory_check(strdup(string));
}

char *memory_copy_prefix(const char *string, size_t limit)
{
	return memory_check(strndup(string, limit));
}

char *memory_vformat(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		memory_exhausted();
	return text;
}

char *memory_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = memory_vformat(format, arguments);
	va_end(arguments);
	return text;
}
