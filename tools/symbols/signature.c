#include "symbols/signature.h"
#include "base/array.h"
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

/* Other names of types, on 64-bit Linux. Longer spellings come first. */
static const struct {
	const char *written;
	const char *meant;
} synonyms[] = {
	{ "long long unsigned", "unsignedlonglong" },
	{ "unsigned long long", "unsignedlonglong" },
	{ "long long", "longlong" },
	{ "long unsigned", "unsignedlong" },
	{ "unsigned long", "unsignedlong" },
	{ "long", "long" },
	{ "short unsigned", "unsignedshort" },
	{ "unsigned short", "unsignedshort" },
	{ "short", "short" },
	{ "unsigned", "unsigned" },
	{ "size_t", "unsignedlong" },
	{ "ssize_t", "long" },
	{ "ptrdiff_t", "long" },
	{ "intptr_t", "long" },
	{ "uintptr_t", "unsignedlong" },
	{ "int8_t", "signedchar" },
	{ "uint8_t", "unsignedchar" },
	{ "int16_t", "short" },
	{ "uint16_t", "unsignedshort" },
	{ "int32_t", "int" },
	{ "uint32_t", "unsigned" },
	{ "int64_t", "long" },
	{ "uint64_t", "unsignedlong" },
	{ "string", "std::basic_string<char>" },
	{ "string_view", "std::basic_string_view<char>" },
	{ "istream", "std::basic_istream<char>" },
	{ "ostream", "std::basic_ostream<char>" },
};

static const char *take_synonym(struct span *written)
{
	struct span rest = *written;

	span_take(&rest, "std::");
	for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
		if (span_take_word(&rest, synonyms[i].written)) {
			span_take_word(&rest, " int");
			*written = rest;
			return synonyms[i].meant;
		}
	}
	return NULL;
}

/* Whether the name ends in that of a template whose last arguments are seldom written. */
static bool has_defaults(struct span name)
{
	static const char *const templates[] = {
		"vector",
		"deque",
		"list",
		"forward_list",
		"set",
		"multiset",
		"map",
		"multimap",
		"unordered_set",
		"unordered_multiset",
		"unordered_map",
		"unordered_multimap",
		"unique_ptr",
		"basic_string",
		"basic_string_view",
		"basic_istream",
		"basic_ostream",
	};
	struct span last = { name.end, name.end };

	while (last.at > name.at && ascii_is_word(last.at[-1]))
		last.at--;
	for (size_t i = 0; i < COUNT_OF(templates); i++)
		if (span_equals(last, span_of(templates[i])))
			return true;
	return false;
}

/* Takes a comma and such an argument. */
static bool take_default(struct span *written)
{
	static const char *const defaults[] = { "allocator", "char_traits", "default_delete",
						"less",	     "hash",	    "equal_to" };
	struct span rest = *written;

	if (!span_take(&rest, ", std::") && !span_take(&rest, ",std::"))
		return false;
	span_take(&rest, "__1::");
	for (size_t i = 0; i < COUNT_OF(defaults); i++) {
		if (!span_take_word(&rest, defaults[i]))
			continue;
		if (span_starts_with(rest, "<void>"))
			return false;
		plain_name_take_piece(&rest);
		*written = rest;
		return true;
	}
	return false;
}

/* What is known within one pair of brackets. */
struct level {
	bool is_const;
	bool has_defaults;
};

/*
 * One spelling for what people and demanglers write in several: no spaces, inline namespaces or
 * default arguments, no `void` for an empty list, one name for each type, and `const` after it.
 * `word` is what stands before the text.
 */
static char *canonical(struct span word, struct span written)
{
	char *spelling;
	size_t bytes;
	FILE *out = memory_check(open_memstream(&spelling, &bytes));
	struct level levels[MAX_DEPTH] = { 0 };
	size_t depth = 0;

	if (span_take(&written, "(void)"))
		fputs("()", out);
	while (!span_is_empty(written)) {
		char c = *written.at;
		struct level *level = &levels[depth % MAX_DEPTH];
		const char *synonym = ascii_is_lower(c) ? take_synonym(&written) : NULL;

		if (synonym) {
			fputs(synonym, out);
		} else if (span_take_word(&written, "const")) {
			level->is_const = true;
		} else if (ascii_is_word(c)) {
			word = span_take_while(&written, ascii_is_word);
			if (!plain_name_is_hidden_scope(word) || !span_take(&written, "::"))
				fwrite(word.at, span_bytes(word), 1, out);
		} else if (!(level->has_defaults && take_default(&written)) &&
			   span_next(&written) != ' ') {
			if (level->is_const && strchr("*&,>)[", c)) {
				fputs("const", out);
				level->is_const = false;
			}
			if (c == '<' || c == '(')
				levels[++depth % MAX_DEPTH].has_defaults =
					c == '<' && has_defaults(word);
			depth -= (c == '>' || c == ')') && depth;
			fputc(c, out);
		}
	}
	fputs(levels[0].is_const ? "const" : "", out);
	fclose(out);
	return memory_check(spelling);
}

static bool has_detail(const struct signature *signature, const struct plain_name_detail *wanted)
{
	for (const struct plain_name_detail *at = signature->items;
	     at < signature->items + signature->count; at++) {
		if (at->position != wanted->position)
			continue;

		struct span scopes = span_over(signature->plain, at->position);
		AUTO_FREE char *found = canonical(scopes, at->text);
		AUTO_FREE char *meant = canonical(scopes, wanted->text);

		if (!strcmp(found, meant))
			return true;
	}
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

	/* Of the scopes after a wildcard, only the last has a known place. */
	size_t fixed_bytes = pattern->is_glob ? strcspn(wanted.plain, "*?[") : SIZE_MAX;

	for (size_t i = 0; i < wanted.count; i++) {
		struct plain_name_detail detail = wanted.items[i];

		if (detail.position > fixed_bytes && detail.position < wanted.plain_bytes)
			continue;
		if (detail.position > fixed_bytes)
			detail.position = found.plain_bytes;
		if (!has_detail(&found, &detail))
			return false;
	}
	/* `f(int)` is not `f<int>(int)`, but an abbreviated `f<…>(int)` is. */
	return pattern->is_glob || !ends_in_list(&wanted, '(') || !ends_in_list(&found, '<') ||
	       ends_in_list(&wanted, '<') ||
	       memmem(written.at, span_bytes(written), ">(", strlen(">("));
}
