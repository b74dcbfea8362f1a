#include "tscreport/option_values.h"
#include <math.h>
#include <stdbool.h>
#include <string.h>

struct suffix {
	const char *text;
	double scale;
};

static bool read_scaled(const char *value, const struct suffix *suffixes, double *result)
{
	char *end;
	double number = strtod(value, &end);

	if (end == value || !isfinite(number) || number < 0)
		return false;
	end += strspn(end, " ");
	while (suffixes->text && strcmp(suffixes->text, end) != 0)
		suffixes++;
	*result = number * suffixes->scale;
	return suffixes->text;
}

struct error *option_read_share(const char *option, const char *value, double *share)
{
	static const struct suffix suffixes[] = { { "", 0.01 }, { "%", 0.01 }, { 0 } };

	return read_scaled(value, suffixes, share)
		       ? NULL
		       : error_create("%s: '%s' is not a percentage, such as 5%%", option, value);
}

struct error *option_read_time(const char *option, const char *value, double *ns)
{
	static const struct suffix suffixes[] = {
		{ "", 1e9 },   { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 },
		{ "µs", 1e3 }, { "ns", 1 },  { 0 },
	};

	if (!read_scaled(value, suffixes, ns))
		return error_create("%s: '%s' is not a time, such as 1.5 or 20ms", option, value);
	*ns = round(*ns);
	return NULL;
}
