#include "shared/select/pattern_match.h"
#include "shared/select/glob.h"
#include "shared/text/spelling.h"

/* A name that is right but for its missing scopes ranks before any misspelling. */
#define UNQUALIFIED_DISTANCE 1

size_t pattern_symbol_bytes(const char *symbol)
{
	return span_bytes(plain_name_strip_clone(span_of(symbol)));
}

void pattern_subject_decode(struct pattern_subject *subject)
{
	if (subject->linked.at)
		return;

	struct text name = text_over(subject->buffer, sizeof(subject->buffer));

	subject->linked = plain_name_strip_clone(span_of(subject->symbol));
	subject->plain = plain_name_of_symbol(subject->linked, &name)
				 ? span_over(name.chars, name.length)
				 : subject->linked;
}

/* `libc` names libc.so.6 and libc-2.31.so, but not libcrypto.so or libc-client.so. */
static bool matches_with_any_version(struct span glob, const char *path)
{
	const char *slash = strrchr(path, '/');

	for (const char *at = slash ? slash : path;; at++) {
		bool may_end = !*at || *at == '.' || (*at == '-' && ascii_is_digit(at[1]));

		if (may_end && glob_matches(glob, (struct span){ path, at }))
			return true;
		if (!*at)
			return false;
	}
}

bool pattern_matches_object(const struct pattern *pattern, const char *object_path)
{
	if (!pattern->library)
		return true;
	if (!object_path)
		return !pattern->excludes;

	struct span glob = span_over(pattern->library, pattern->library_bytes);
	const char *last_slash = strrchr(object_path, '/');

	if (!memchr(glob.at, '/', span_bytes(glob)))
		return matches_with_any_version(glob, last_slash ? last_slash + 1 : object_path);

	/* A relative path may begin at any directory. */
	span_take(&glob, "./");
	for (const char *tail = object_path; !matches_with_any_version(glob, tail); tail++)
		if (!(tail = strchr(tail, '/')))
			return false;
	return true;
}

static bool matches_text(const struct pattern *pattern, struct span text)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);

	/* Rust's `[u8]::len` looks like a glob, and must still match itself. */
	return span_equals(name, text) || (pattern->is_glob && glob_matches(name, text));
}

static bool matches_name(const struct pattern *pattern, struct pattern_subject *subject)
{
	if (pattern->is_everything)
		return true;
	pattern_subject_decode(subject);
	return matches_text(pattern, subject->plain) ||
	       (pattern_is_mangled(pattern) && matches_text(pattern, subject->linked));
}

bool pattern_matches_subject(const struct pattern *pattern, struct pattern_subject *subject)
{
	return matches_name(pattern, subject) &&
	       pattern_matches_object(pattern, subject->object_path);
}

bool pattern_matches(const struct pattern *pattern, const char *symbol, const char *object_path)
{
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, object_path);
	return pattern_matches_subject(pattern, &subject);
}

static bool lacks_only_scopes(struct span typed, struct span name)
{
	if (span_bytes(typed) >= span_bytes(name))
		return false;

	struct span scopes = { name.at, name.end - span_bytes(typed) };

	return span_equals(typed, (struct span){ scopes.end, name.end }) &&
	       span_take_suffix(&scopes, "::");
}

uint32_t pattern_distance(const struct pattern *pattern, const char *symbol)
{
	if (pattern->is_glob)
		return PATTERN_FAR;

	struct span typed = span_over(pattern->plain, pattern->plain_bytes);
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, NULL);
	pattern_subject_decode(&subject);
	if (lacks_only_scopes(typed, subject.plain))
		return UNQUALIFIED_DISTANCE;

	uint32_t slips = spelling_distance(typed, pattern_is_mangled(pattern) ? subject.linked
									      : subject.plain);

	if (slips == SPELLING_FAR)
		return PATTERN_FAR;
	return slips ? UNQUALIFIED_DISTANCE + slips : 0;
}
