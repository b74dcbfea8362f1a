/* What hammer.c loads and unloads. Its calls into libc are bound lazily. */
#include "../annotate/burn.h"
#include <stdlib.h>
#include <string.h>

static APART long own_double(long value)
{
	char *copy = strdup("2");
	long factor = strtol(copy, NULL, 10);

	free(copy);
	return value * factor;
}

long plugin_work(long value)
{
	return own_double(value) + 2;
}
