#include "base/words.h"
#include "base/now.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DIGITS_PER_GROUP 3
#define SHOWN_ITEMS 6
#define SECONDS_PER_HOUR 3600

struct words words_format(const char *format, ...)
{
	struct words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof(words.text), format, arguments);
	va_end(arguments);
	return words;
}

struct words words_number(uint64_t number)
{
	char digits[sizeof("18446744073709551615")];
	int count = snprintf(digits, sizeof(digits), "%" PRIu64, number);
	struct words words = { 0 };
	char *out = words.text;

	for (int i = 0; i < count; i++) {
		if (i && (count - i) % DIGITS_PER_GROUP == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return words;
}

struct words words_count(uint64_t number, const char *singular)
{
	const char *plural = singular[strlen(singular) - 1] == 's' ? "es" : "s";

	return words_format("%s %s%s", words_number(number).text, singular,
			    number == 1 ? "" : plural);
}

struct words words_duration_in_table(double ns, bool shows_fraction)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		ns /= 1000;
	if (!unit)
		return words_format("%.*f ns", shows_fraction && ns < WORDS_FRACTION_BELOW, ns);
	return words_format("%.*f %s", (ns < 9.995) + (ns < WORDS_FRACTION_BELOW), ns, units[unit]);
}

struct words words_duration(double ns)
{
	double seconds = ns / NS_PER_SECOND;

	if (ns < 999.5)
		return words_format("%.0f ns", ns);
	if (ns < 999.5e3)
		return words_format("%.3g µs", ns / 1e3);
	if (seconds < 0.1)
		return words_format("%.3g ms", ns / 1e6);
	if (seconds < SECONDS_PER_HOUR)
		return words_format("%.*f s", seconds < 100 ? 2 : 0, seconds);
	return words_format("%.3g h", seconds / SECONDS_PER_HOUR);
}

struct words words_moment(double ns)
{
	long long whole_ns = llround(ns);
	lldiv_t seconds = lldiv(llabs(whole_ns), NS_PER_SECOND);

	return words_format("%s%lld.%09lld", whole_ns < 0 ? "-" : "", seconds.quot, seconds.rem);
}

void words_append(char **string, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *added = memory_vformat(format, arguments);
	va_end(arguments);

	AUTO_FREE char *before = *string;

	*string = memory_format("%s%s", before ? before : "", added);
}

void word_list_add(struct word_list *list, const char *format, ...)
{
	if (list->count++ >= SHOWN_ITEMS)
		return;

	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *item = memory_vformat(format, arguments);
	va_end(arguments);
	words_append(&list->shown, "%s%s", list->shown ? ", " : "", item);
}

bool word_list_is_full(const struct word_list *list)
{
	return list->count >= SHOWN_ITEMS;
}

char *word_list_take(struct word_list *list)
{
	if (list->count > SHOWN_ITEMS)
		words_append(&list->shown, " and %s more",
			     words_number(list->count - SHOWN_ITEMS).text);
	list->count = 0;
	return list->shown ? TAKE(list->shown) : memory_copy_string("");
}
