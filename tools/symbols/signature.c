#include "symbols/signature.h"
#include "base/memory.h"
#include "shared/select/plain_name.h"
#include "symbols/demangle.h"

#define MAX_DETAILS 32
#define MAX_DEPTH 64

struct signature {
	char plain[PLAIN_NAME_BYTES];
	struct plain_name_detail items[MAX_DETAILS];
	size_t count;
	size_t plain_bytes;
};

static void signature_init(struct signature *signature, struct span written)
{
	struct text plain = text_over(signature->plain, sizeof(signature->plain));
	struct plain_name_details details = { signature->items, MAX_DETAILS, 0 };

	plain_name_of_source(written, &plain, &details);
	signature->count = details.count < MAX_DETAILS ? details.count : MAX_DETAILS;
	signature->plain_bytes = plain.length;
}

static bool take_long_string(struct span *written)
{
	static const char name[] =
		"basic_string<char, std::char_traits<char>, std::allocator<char>";

	return span_take(written, name) && (span_take(written, " >") || span_take(written, ">"));
}

/*
 * One spelling for what people and demanglers write in several: no spaces or inline namespaces, no
 * `void` for an empty list, the short name of std::string, and `const` after its type.
 */
static char *canonical(struct span written)
{
	char *spelling = memory_zeroed(span_bytes(written) + 1, 1);
	char *end = spelling;
	bool is_const[MAX_DEPTH] = { 0 };
	size_t depth = 0;

	if (span_take(&written, "(void)"))
		end = stpcpy(end, "()");
	while (!span_is_empty(written)) {
		char c = *written.at;
		bool *pending = &is_const[depth % MAX_DEPTH];

		if (span_take_word(&written, "const")) {
			*pending = true;
		} else if (take_long_string(&written)) {
			end = stpcpy(end, "string");
		} else if (ascii_is_word(c)) {
			struct span word = span_take_while(&written, ascii_is_word);

			if (!plain_name_is_hidden_scope(word) || !span_take(&written, "::"))
				end = mempcpy(end, word.at, span_bytes(word));
		} else if (span_next(&written) != ' ') {
			if (*pending && strchr("*&,>)[", c)) {
				end = stpcpy(end, "const");
				*pending = false;
			}
			depth += c == '<' || c == '(';
			depth -= (c == '>' || c == ')') && depth;
			*end++ = c;
		}
	}
	strcpy(end, is_const[0] ? "const" : "");
	return spelling;
}

static bool are_alike(struct span one, struct span other)
{
	AUTO_FREE char *first = canonical(one);
	AUTO_FREE char *second = canonical(other);

	return !strcmp(first, second);
}

static bool has_detail(const struct signature *signature, const struct plain_name_detail *wanted)
{
	for (const struct plain_name_detail *at = signature->items;
	     at < signature->items + signature->count; at++)
		if (at->position == wanted->position && are_alike(at->text, wanted->text))
			return true;
	return false;
}

/* Whether its last scope has a list that begins with this bracket. */
static bool ends_in_list(const struct signature *signature, char bracket)
{
	for (size_t i = 0; i < signature->count; i++)
		if (signature->items[i].position == signature->plain_bytes &&
		    *signature->items[i].text.at == bracket)
			return true;
	return false;
}

bool signature_matches(const struct pattern *pattern, const char *symbol)
{
	if (!plain_name_is_mangled(span_of(symbol)))
		return true;

	AUTO_FREE char *printed = demangle(symbol);
	struct span written = span_over(pattern->signature, pattern->signature_bytes);
	struct signature wanted;
	struct signature found;

	signature_init(&wanted, plain_name_strip_clone(written));
	signature_init(&found, span_of(printed));

	/* Where the scopes after a wildcard lie is not known. */
	size_t fixed_bytes = pattern->is_glob ? strcspn(wanted.plain, "*?[") : SIZE_MAX;

	for (size_t i = 0; i < wanted.count; i++)
		if (wanted.items[i].position <= fixed_bytes &&
		    !has_detail(&found, &wanted.items[i]))
			return false;
	/* `f(int)` is not `f<int>(int)`, but an abbreviated `f<…>(int)` is. */
	return pattern->is_glob || !ends_in_list(&wanted, '(') || !ends_in_list(&found, '<') ||
	       ends_in_list(&wanted, '<') ||
	       memmem(written.at, span_bytes(written), ">(", strlen(">("));
}
