#include "base/words.h"
#include <inttypes.h>
#include <string.h>

#define DIGITS_PER_GROUP 3
#define SHOWN_ITEMS 6
#define SECONDS_PER_MINUTE 60
#define MINUTES_PER_HOUR 60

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
	struct words words = words_number(number);
	size_t used = strlen(words.text);

	snprintf(words.text + used, sizeof(words.text) - used, " %s%s", singular,
		 number == 1 ? "" : plural);
	return words;
}

struct words words_duration(double ns)
{
	double seconds = ns / 1e9;
	struct words words;

	if (ns < 999.5)
		snprintf(words.text, sizeof(words.text), "%.0f ns", ns);
	else if (ns < 999.5e3)
		snprintf(words.text, sizeof(words.text), "%.3g µs", ns / 1e3);
	else if (seconds < 0.1)
		snprintf(words.text, sizeof(words.text), "%.3g ms", ns / 1e6);
	else if (seconds < SECONDS_PER_MINUTE * MINUTES_PER_HOUR)
		snprintf(words.text, sizeof(words.text), "%.*f s", seconds < 100 ? 2 : 0, seconds);
	else
		snprintf(words.text, sizeof(words.text), "%.3g h",
			 seconds / (SECONDS_PER_MINUTE * MINUTES_PER_HOUR));
	return words;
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
