#include "table/numbers.h"
#include <inttypes.h>
#include <string.h>

/* From here on, a fraction is noise. */
#define WHOLE_FROM 1e7
#define ABBREVIATED_FROM 99999.5
#define FRACTION_BELOW 99.95

static struct words printed(const char *format, ...) PRINTF_LIKE(1);

static struct words printed(const char *format, ...)
{
	struct words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof(words.text), format, arguments);
	va_end(arguments);
	return words;
}

static double number_of(const struct datum *datum)
{
	if (datum->kind == DATUM_NUMBER)
		return datum->number;
	if (datum->kind == DATUM_BOOLEAN)
		return datum->boolean;
	return datum->kind == DATUM_INTEGER ? (double)datum->integer : (double)datum->count;
}

int datum_compare(const struct datum *left, const struct datum *right)
{
	if (left->kind != right->kind || left->kind == DATUM_NONE)
		return COMPARE(left->kind, right->kind);
	if (left->kind == DATUM_TEXT)
		return strverscmp(left->text, right->text);
	return COMPARE(number_of(left), number_of(right));
}

struct words number_plain(const struct datum *datum)
{
	if (datum->kind == DATUM_BOOLEAN)
		return printed("%s", datum->boolean ? "true" : "false");
	if (datum->kind == DATUM_INTEGER)
		return printed("%" PRId64, datum->integer);
	if (datum->kind == DATUM_UNSIGNED)
		return printed("%" PRIu64, datum->count);

	double size = fabs(datum->number);

	return size >= WHOLE_FROM && size < (double)INT64_MAX
		       ? printed("%lld", llround(datum->number))
		       : printed("%.10g", datum->number);
}

static struct words amount(double size, bool shows_fraction)
{
	const char *prefix = "kMGTPE";

	if (shows_fraction && size < FRACTION_BELOW)
		return printed("%.1f", size);
	if (size < ABBREVIATED_FROM)
		return words_number(llround(size));
	for (size /= 1000; size >= 999.95 && prefix[1]; prefix++)
		size /= 1000;
	return printed("%.1f%c", size, *prefix);
}

static struct words time_of(double ns, bool shows_fraction)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		ns /= 1000;
	if (!unit)
		return printed("%.*f ns", shows_fraction && ns < FRACTION_BELOW, ns);
	return printed("%.*f %s", (ns < 9.995) + (ns < FRACTION_BELOW), ns, units[unit]);
}

static struct words magnitude(const struct datum *datum, enum style style, enum unit unit)
{
	double size = fabs(number_of(datum));

	if (style == STYLE_PERCENT)
		return size < ABBREVIATED_FROM ? printed("%.1f", size) : amount(size, false);
	if (style == STYLE_NS)
		return time_of(size, false);
	if (style == STYLE_RATIO)
		return size < FRACTION_BELOW ? printed("%.3g", size) : amount(size, false);
	if (style == STYLE_COUNT && datum->kind == DATUM_UNSIGNED)
		return words_number(datum->count);
	if (style == STYLE_COUNT && datum->kind == DATUM_INTEGER)
		return words_number(datum->integer < 0 ? -datum->count : datum->count);
	if ((style == STYLE_DURATION || style == STYLE_MEAN) && unit == UNIT_NS)
		return time_of(size, style == STYLE_MEAN);
	return amount(size, style == STYLE_MEAN);
}

struct words number_styled(const struct datum *datum, enum style style, enum unit unit)
{
	if (datum->kind == DATUM_NONE)
		return printed("-");
	if (datum->kind == DATUM_BOOLEAN)
		return printed("%s", datum->boolean ? "yes" : "no");
	if (style == STYLE_TEXT || style == STYLE_PLAIN)
		return number_plain(datum);
	return printed("%.1s%s%s", &datum->mark, number_of(datum) < 0 ? "-" : "",
		       magnitude(datum, style, unit).text);
}
