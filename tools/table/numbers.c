#include "table/numbers.h"
#include "base/digits.h"
#include "table/list.h"
#include <inttypes.h>
#include <string.h>

/* From here on, a fraction is noise. */
#define WHOLE_FROM 1e7
#define ABBREVIATED_FROM 99999.5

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
	if (datum_is_list(*left))
		return list_compare(left->list, right->list);
	if (datum_flat(*left).kind == DATUM_TEXT)
		return strverscmp(datum_flat(*left).text, datum_flat(*right).text);
	return COMPARE(number_of(left), number_of(right));
}

struct words number_plain(const struct datum *datum)
{
	if (datum->kind == DATUM_BOOLEAN)
		return words_format("%s", datum->boolean ? "true" : "false");
	if (datum->kind == DATUM_INTEGER ||
	    (datum->kind == DATUM_UNSIGNED && datum->count <= INT64_MAX)) {
		struct words words;

		*digits_put(words.text, datum->integer) = '\0';
		return words;
	}
	if (datum->kind == DATUM_UNSIGNED)
		return words_format("%" PRIu64, datum->count);

	double size = fabs(datum->number);

	return size >= WHOLE_FROM && size < (double)INT64_MAX
		       ? words_format("%lld", llround(datum->number))
		       : words_format("%.10g", datum->number);
}

static struct words amount(double size, bool shows_fraction)
{
	const char *prefix = "kMGTPE";

	if (shows_fraction && size < WORDS_FRACTION_BELOW)
		return words_format("%.1f", size);
	if (size < ABBREVIATED_FROM)
		return words_number(llround(size));
	for (size /= 1000; size >= 999.95 && prefix[1]; prefix++)
		size /= 1000;
	return words_format("%.1f%c", size, *prefix);
}

static struct words magnitude(const struct datum *datum, enum style style, enum unit unit)
{
	double size = fabs(number_of(datum));

	if (style == STYLE_PERCENT)
		return size < ABBREVIATED_FROM ? words_format("%.1f", size) : amount(size, false);
	if (style == STYLE_NS)
		return words_duration_in_table(size, false);
	if (style == STYLE_RATIO)
		return size < WORDS_FRACTION_BELOW ? words_format("%.3g", size)
						   : amount(size, false);
	if (style == STYLE_COUNT && datum->kind == DATUM_UNSIGNED)
		return words_number(datum->count);
	if (style == STYLE_COUNT && datum->kind == DATUM_INTEGER)
		return words_number(datum->integer < 0 ? -datum->count : datum->count);
	if ((style == STYLE_DURATION || style == STYLE_MEAN) && unit == UNIT_NS)
		return words_duration_in_table(size, style == STYLE_MEAN);
	return amount(size, style == STYLE_MEAN);
}

struct words number_styled(const struct datum *datum, enum style style, enum unit unit)
{
	if (datum->kind == DATUM_NONE)
		return words_format("-");
	if (datum->kind == DATUM_BOOLEAN)
		return words_format("%s", datum->boolean ? "yes" : "no");
	if (style == STYLE_TEXT || style == STYLE_DATA || style == STYLE_PLAIN)
		return number_plain(datum);
	return words_format("%.1s%s%s", &datum->mark, number_of(datum) < 0 ? "-" : "",
			    magnitude(datum, style, unit).text);
}
