#include "shared/select/glob.h"
#include "shared/select/pattern_syntax.h"
#include "shared/select/plain_name.h"
#include "shared/text/spelling.h"

/* ---- One pattern ---- */

struct pattern_subject {
	const char *symbol;
	const char *object_path;
	struct span linked; /* These two are set by pattern_subject_decode(). */
	struct span plain;
	char buffer[PLAIN_NAME_BYTES];
};

static inline void pattern_subject_init(struct pattern_subject *subject, const char *symbol,
					const char *object_path)
{
	subject->symbol = symbol;
	subject->object_path = object_path;
	subject->linked.at = NULL;
}

/* Only such a pattern is held against mangled text, where `*alloc*` would find parameter types. */
static inline bool pattern_is_mangled(const struct pattern *pattern)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);

	return span_starts_with(name, "_Z") || span_starts_with(name, "_R");
}

/* A name that is right but for its missing scopes ranks before any misspelling. */
#define UNQUALIFIED_DISTANCE 1

size_t pattern_symbol_bytes(const char *symbol)
{
	return span_bytes(plain_name_strip_clone(span_of(symbol)));
}

static void pattern_subject_decode(struct pattern_subject *subject)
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

static bool pattern_matches_subject(const struct pattern *pattern, struct pattern_subject *subject)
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

/* ---- A list, and its index ---- */

static size_t count_items(struct span text)
{
	size_t count = 0;

	while (!span_is_empty(pattern_take_item(&text)))
		count++;
	return count;
}

/* A power of two, with which chains stay short. */
static size_t buckets_for(size_t count)
{
	size_t buckets = 1;

	while (buckets < count)
		buckets *= 2;
	return buckets;
}

/* The storage holds the patterns, the buckets of both indexes, and the plain names. */
size_t pattern_list_bytes(const char *text)
{
	size_t count = count_items(span_of(text));

	return count * (sizeof(struct pattern) + PATTERN_PLAIN_EXTRA_BYTES) +
	       2 * buckets_for(count) * sizeof(struct pattern *) + strlen(text);
}

static const struct pattern **bucket_of(const struct pattern_index *index, struct span name)
{
	uint64_t hash = text_hash(TEXT_HASH_SEED, name.at, span_bytes(name));

	return &index->buckets[(hash ^ hash >> 32) & (index->bucket_count - 1)];
}

static void index_prepend(struct pattern_index *index, struct pattern *pattern)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);
	const struct pattern **chain = pattern->is_glob ? &index->globs : bucket_of(index, name);
	char initial = span_peek(name, 0);

	pattern->next = *chain;
	*chain = pattern;
	index->exact_count += !pattern->is_glob;

	/* NUL stands for a symbol whose initial is not known without decoding it. */
	index->initials['\0'] = true;
	index->initials[(unsigned char)initial] = true;
	if (pattern_is_mangled(pattern) || (pattern->is_glob && !ascii_is_word(initial)))
		memset(index->initials, true, sizeof(index->initials));
}

void pattern_list_init(struct pattern_list *list, const char *text, void *storage)
{
	struct span rest = span_of(text);
	size_t count = count_items(rest);
	size_t bucket_count = buckets_for(count);
	struct pattern *patterns = storage;
	const struct pattern **buckets = (const struct pattern **)(patterns + count);
	char *plain = (char *)(buckets + 2 * bucket_count);

	*list = (struct pattern_list){
		.patterns = patterns,
		.count = count,
		.selections = { .buckets = buckets, .bucket_count = bucket_count },
		.exclusions = { .buckets = buckets + bucket_count, .bucket_count = bucket_count },
	};
	for (size_t i = 0; i < count; i++) {
		struct span item = pattern_take_item(&rest);
		size_t capacity = span_bytes(item) + PATTERN_PLAIN_EXTRA_BYTES;

		pattern_parse(item, plain, capacity, &patterns[i]);
		plain += capacity;
		list->selects |= !patterns[i].excludes;
	}
	for (size_t i = count; i-- > 0;)
		index_prepend(patterns[i].excludes ? &list->exclusions : &list->selections,
			      &patterns[i]);
}

/* Returns the chain's first match that lies after `previous` and before `best`, or else `best`. */
static const struct pattern *search_chain(const struct pattern *chain,
					  const struct pattern *previous,
					  const struct pattern *best,
					  struct pattern_subject *subject)
{
	for (; chain && (!best || chain < best); chain = chain->next)
		if ((!previous || chain > previous) && pattern_matches_subject(chain, subject))
			return chain;
	return best;
}

static const struct pattern *search(const struct pattern_index *index,
				    const struct pattern *previous, struct pattern_subject *subject)
{
	const struct pattern *best = NULL;

	if (!index->globs && !index->exact_count)
		return NULL;
	/* A name that turns out not to decode goes by its mangled text. */
	if (!index->initials[(unsigned char)subject->symbol[0]] &&
	    !index->initials[(unsigned char)plain_name_initial(subject->symbol)])
		return NULL;
	if (index->exact_count) {
		pattern_subject_decode(subject);
		best = search_chain(*bucket_of(index, subject->plain), previous, best, subject);
		if (subject->plain.at != subject->linked.at && index->initials['_'])
			best = search_chain(*bucket_of(index, subject->linked), previous, best,
					    subject);
	}
	return search_chain(index->globs, previous, best, subject);
}

bool pattern_list_excludes(const struct pattern_list *list, const char *symbol,
			   const char *object_path)
{
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, object_path);
	return search(&list->exclusions, NULL, &subject);
}

const struct pattern *pattern_list_next_match(const struct pattern_list *list,
					      const struct pattern *previous, const char *symbol,
					      const char *object_path)
{
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, object_path);

	const struct pattern *match = search(&list->selections, previous, &subject);

	return match && !search(&list->exclusions, NULL, &subject) ? match : NULL;
}
