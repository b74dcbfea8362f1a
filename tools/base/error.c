#include "base/error.h"
#include "base/memory.h"
#include <string.h>

static struct error *error_with_message(char *message)
{
	struct error *error = memory_zeroed(1, sizeof(*error));

	error->message = message;
	return error;
}

struct error *error_create(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *message = memory_vformat(format, arguments);
	va_end(arguments);
	return error_with_message(message);
}

struct error *error_from_errno(int number, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *what = memory_vformat(format, arguments);
	va_end(arguments);

	struct error *error = error_create("%s: %s", what, strerror(number));

	free(what);
	return error;
}

void error_destroy(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}
