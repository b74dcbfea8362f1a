#include "table/bar.h"
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define EIGHTHS 8

/* The locale need not be installed, so its name is all there is to go by. */
static bool has_blocks(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < sizeof(variables) / sizeof(*variables); i++) {
		const char *locale = getenv(variables[i]);

		if (locale && *locale)
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return true;
}

struct bar bar_of(double share, double width)
{
	static const char *const parts[EIGHTHS] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t eighths = ceil(fmin(fmax(share, 0), 1) * EIGHTHS * fmin(width, WIDEST_BAR));
	struct bar bar = { 0 };
	char *end = bar.text;

	if (!has_blocks()) {
		memset(end, '#', (eighths + EIGHTHS - 1) / EIGHTHS);
		return bar;
	}
	for (size_t i = 0; i < eighths / EIGHTHS; i++)
		end = stpcpy(end, "█");
	stpcpy(end, parts[eighths % EIGHTHS]);
	return bar;
}
