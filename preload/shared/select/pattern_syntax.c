#include "shared/select/pattern_syntax.h"
#include "shared/select/glob.h"
#include "shared/select/plain_name.h"

/* Quotes count, so that a list pasted from a script or from JSON reads as it was meant. */
static bool is_separator(char c)
{
	return ascii_is_space(c) || c == ',' || c == ';' || c == '"' || c == '\'';
}

/* Other tools print `unsigned long f<int>()`. No function has such a word for a name. */
static void skip_return_type(struct span *list)
{
	for (struct span rest = *list; plain_name_take_type_keyword(&rest); *list = rest) {
		while (span_take(&rest, "*") || span_take(&rest, "&"))
			;
		if (!span_take(&rest, " "))
			return;
	}
}

struct span pattern_take_item(struct span *list)
{
	span_take_while(list, is_separator);
	skip_return_type(list);
	span_take_while(list, is_separator);

	const char *start = list->at;

	if (span_take(list, "!")) {
		span_take_while(list, ascii_is_space);
		skip_return_type(list);
	}
	while (!span_is_empty(*list) && !is_separator(*list->at))
		plain_name_take_piece(list);
	return (struct span){ start, list->at };
}

static bool names_source(struct span library)
{
	static const char endings[][sizeof(".cppm")] = {
		".c",	".h",	".cc",	".cpp", ".cxx", ".c++", ".cppm", ".hh",
		".hpp", ".hxx", ".tcc", ".inl", ".ipp", ".cu",	".rs",	 ".f",
		".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".s",
	};
	struct span ending = { library.end, library.end };

	while (ending.at > library.at && *--ending.at != '.')
		;
	for (size_t i = 0; i < sizeof(endings) / sizeof(*endings); i++)
		if (span_equals_any_case(ending, span_of(endings[i])))
			return true;
	return false;
}

/* In `f@module(int)`, the sign is part of a C++ name. */
static const char *find_library_sign(struct span name)
{
	const char *sign = NULL;

	for (; !span_is_empty(name); plain_name_take_piece(&name)) {
		if (sign && *name.at == '/')
			break;
		if (*name.at == '@' && !sign)
			sign = name.at;
		else if (*name.at == '(' || *name.at == '<' || span_starts_with(name, "::"))
			sign = NULL;
	}
	return sign;
}

static void split_library(struct span *name, struct pattern *pattern)
{
	const char *sign = find_library_sign(*name);

	if (!sign)
		return;
	if (sign + 1 < name->end) {
		pattern->library = sign + 1;
		pattern->library_bytes = name->end - pattern->library;
	}
	name->end = sign;
	if (span_is_empty(*name) && pattern->library)
		*name = span_of("*");
}

/* Other tools print a function that returns a pointer to another as `long (*f<int>())(long)`. */
static struct span without_return_type(struct span name)
{
	skip_return_type(&name);
	if (!span_starts_with(name, "(*"))
		return name;

	struct span rest = name;

	plain_name_take_piece(&rest);
	return rest.at - name.at > (long)strlen("(*)")
		       ? (struct span){ name.at + strlen("(*"), rest.at - 1 }
		       : name;
}

/* `out` may be where the text lies. */
static struct span without_quoting(struct span text, char *out)
{
	char *end = out;

	while (!span_is_empty(text)) {
		if (span_bytes(text) > 1)
			span_take(&text, "\\");
		*end++ = span_next(&text);
	}
	return (struct span){ out, end };
}

/* Leaves the plain name as a report prints an address, whatever zeros and capitals were typed. */
static uint64_t read_address(struct text *plain)
{
	uint64_t address = 0;
	const char *end = span_starts_with(span_of(plain->chars), "0x")
				  ? text_read_number(plain->chars + strlen("0x"), 16, &address)
				  : NULL;

	if (!end || *end)
		return 0;
	plain->length = strlen("0x");
	text_add_hex(plain, address);
	return address;
}

static void read_name(struct span name, struct text *plain, struct pattern *pattern)
{
	struct plain_name_details details = { 0 };

	pattern->has_quoting = memchr(name.at, '\\', span_bytes(name)) && !glob_has_wildcard(name);

	/* A quoted bracket may still be that of a signature. */
	if (pattern->has_quoting && plain->capacity >= PATTERN_PLAIN_BYTES(span_bytes(name))) {
		plain->capacity -= span_bytes(name);
		name = without_quoting(name, plain->chars + plain->capacity);
	}
	pattern->signature = name.at;
	pattern->signature_bytes = span_bytes(name);
	plain_name_of_source(plain_name_strip_clone(name), plain, &details);
	pattern->has_details = details.count;
	pattern->is_glob =
		!pattern->has_quoting && glob_has_wildcard(span_over(plain->chars, plain->length));
}

void pattern_parse(struct span item, char *plain, size_t plain_capacity, struct pattern *pattern)
{
	struct span name = item;
	struct text text = text_over(plain, plain_capacity);

	*pattern = (struct pattern){ .text = item.at,
				     .text_bytes = span_bytes(item),
				     .owner = pattern };

	bool is_member = span_take(&name, PATTERN_MEMBER);

	pattern->excludes = span_take(&name, "!");
	span_take_while(&name, ascii_is_space);
	split_library(&name, pattern);
	name = without_return_type(name);
	pattern->name = name.at;
	pattern->name_bytes = span_bytes(name);
	if (is_member)
		text_add_bytes(&text, name.at, span_bytes(name));
	else
		read_name(name, &text, pattern);
	/* An exact name is compared and hashed as it stands. */
	if (!pattern->is_glob)
		text.length = span_bytes(without_quoting(span_over(plain, text.length), plain));
	plain[text.length] = '\0';
	pattern->address = read_address(&text);
	pattern->plain = plain;
	pattern->plain_bytes = text.length;
	pattern->is_source = !is_member && pattern->library &&
			     names_source(span_over(pattern->library, pattern->library_bytes));
	pattern->is_all = span_equals(item, span_of(PATTERN_ALL));
	pattern->is_everything =
		pattern->is_all || (pattern->is_glob && span_equals(name, span_of("*")));
}
