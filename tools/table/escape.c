#include "table/escape.h"
#include "base/memory.h"
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <wchar.h>

#define ESCAPE_BYTES (sizeof("\\xNN") - 1)
#define LAST_CHARACTER 0x10ffff
#define ELLIPSIS "…"

struct character {
	size_t bytes;
	bool is_valid;
	int width; /* negative unless it is printable */
	wchar_t code;
};

static locale_t utf8;

static void load_locale(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* These count as printable, yet they reorder the text around them. */
static bool changes_direction(wchar_t code)
{
	return (code >= L'\u202a' && code <= L'\u202e') || (code >= L'\u2066' && code <= L'\u2069');
}

/* Reports are UTF-8 whatever the user's locale is. */
static struct character wide_character_at(const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_locale);

	locale_t previous = uselocale(utf8);
	wchar_t code = 0;
	size_t bytes = mbrtowc(&code, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){ 0 });
	int width = changes_direction(code) ? -1 : wcwidth(code);

	uselocale(previous);
	if (bytes >= (size_t)-2 || code > LAST_CHARACTER)
		return (struct character){ 1, false, -1, 0 };
	return (struct character){ bytes, true, width, code };
}

static inline struct character character_at(const char *text)
{
	if ((unsigned char)*text <= '\x7f')
		return (struct character){ 1, true, *text >= ' ' && *text <= '~' ? 1 : -1, *text };
	return wide_character_at(text);
}

static char *escape(const char *text, bool keeps_controls)
{
	char *escaped = memory_resize(NULL, strlen(text) + 1, ESCAPE_BYTES);
	char *out = escaped;

	while (*text) {
		struct character character = character_at(text);
		bool is_kept = keeps_controls ? character.is_valid : character.width >= 0;

		for (size_t i = 0; i < character.bytes; i++, text++) {
			if (is_kept)
				*out++ = *text;
			else
				out += sprintf(out, "\\x%02x", (unsigned char)*text);
		}
	}
	*out = '\0';
	return escaped;
}

char *escape_for_terminal(const char *text)
{
	return escape(text, false);
}

char *escape_invalid_utf8(const char *text)
{
	return escape(text, true);
}

unsigned escaped_take_character(const char **escaped)
{
	struct character character = character_at(*escaped);

	*escaped += character.bytes;
	return character.code;
}

/* Moves on for as long as the characters fit, and takes their width from `room`. */
static const char *skip(const char *text, size_t *room)
{
	while (*text) {
		struct character character = character_at(text);
		size_t width = character.width < 0 ? 1 : character.width;

		if (width > *room)
			break;
		*room -= width;
		text += character.bytes;
	}
	return text;
}

size_t escaped_width(const char *escaped)
{
	size_t room = SIZE_MAX;

	skip(escaped, &room);
	return SIZE_MAX - room;
}

char *escaped_shorten(const char *escaped, size_t width)
{
	size_t whole = escaped_width(escaped);

	if (whole <= width || !width)
		return memory_copy_string(escaped);

	size_t tail_width = (width - 1) / 3;
	const char *head_end = skip(escaped, &(size_t){ width - 1 - tail_width });
	const char *tail = skip(escaped, &(size_t){ whole - tail_width });

	if (escaped_width(tail) > tail_width) /* A wide character lay across the cut. */
		tail += character_at(tail).bytes;
	return memory_format("%.*s" ELLIPSIS "%s", (int)(head_end - escaped), escaped, tail);
}
