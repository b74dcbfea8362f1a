#include "shared/select/alias.h"
#include "shared/select/glob.h"
#include "shared/select/pattern_syntax.h"
#include "shared/select/plain_name.h"
#include "shared/select/system_path.h"
#include "shared/text/spelling.h"

/* A longer path is matched only as it stands. */
#define MAX_SIMPLIFIED_BYTES 512

/* ---- One pattern ---- */

struct pattern_subject {
	const char *symbol;
	const char *object_path;
	bool is_in_any_object;
	struct span linked; /* The rest is set by pattern_subject_decode(). */
	struct span plain;
	struct span alias;
	bool is_mangled;
	bool is_cut; /* The plain name did not fit. */
	char buffer[PLAIN_NAME_BYTES];
};

static inline void pattern_subject_init(struct pattern_subject *subject, const char *symbol,
					const char *object_path)
{
	subject->symbol = symbol;
	subject->object_path = object_path;
	subject->is_in_any_object = false;
	subject->linked.at = NULL;
}

/* Only such a pattern is held against mangled text, where `*alloc*` would find parameter types. */
static inline bool pattern_is_mangled(const struct pattern *pattern)
{
	return plain_name_is_mangled(span_over(pattern->plain, pattern->plain_bytes));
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
	subject->is_cut = name.overflowed && subject->plain.at == name.chars;
	subject->is_mangled = plain_name_is_mangled(subject->linked);
	subject->alias = subject->is_mangled ? subject->plain : alias_of(subject->linked);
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

/* A relative path may begin at any directory. */
static bool matches_end_of(struct span glob, const char *path)
{
	for (const char *tail = path; !matches_with_any_version(glob, tail); tail++)
		if (!(tail = strchr(tail, '/')))
			return false;
	return true;
}

/*
 * People type ../lib/libfoo.so, and an rpath of $ORIGIN/../lib loads /app/bin/../lib/libfoo.so.
 * Only patterns with a path should pay for these buffers, on what may be a small stack.
 */
__attribute__((noinline)) static bool matches_simplified(struct span glob, const char *path)
{
	char simple_glob[MAX_SIMPLIFIED_BYTES];
	char simple_path[MAX_SIMPLIFIED_BYTES];

	return span_bytes(glob) < sizeof(simple_glob) && strlen(path) < sizeof(simple_path) &&
	       matches_end_of(path_simplify(glob, simple_glob),
			      path_simplify(span_of(path), simple_path).at);
}

static bool matches_path(const struct pattern *pattern, const char *object_path)
{
	if (!pattern->library)
		return true;
	if (!object_path)
		return !pattern->excludes;

	struct span glob = span_over(pattern->library, pattern->library_bytes);
	const char *last_slash = strrchr(object_path, '/');

	if (!memchr(glob.at, '/', span_bytes(glob)))
		return matches_with_any_version(glob, last_slash ? last_slash + 1 : object_path);

	span_take(&glob, "./");
	return matches_end_of(glob, object_path) || matches_simplified(glob, object_path);
}

bool pattern_matches_object(const struct pattern *pattern, const char *object_path)
{
	if (!pattern->is_source || !pattern->has_members)
		return matches_path(pattern, object_path);

	struct span tried = span_of("");

	/* A list ends with a zeroed pattern, and the members of one object stand together. */
	for (const struct pattern *member = pattern + 1; member->owner == pattern; member++) {
		if (!member->library ||
		    span_equals(tried, span_over(member->library, member->library_bytes)))
			continue;
		if (matches_path(member, object_path))
			return true;
		tried = span_over(member->library, member->library_bytes);
	}
	return false;
}

static bool matches_text(const struct pattern *pattern, struct span text)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);

	/* A region's name may look like a glob, and must still match itself. */
	return span_equals(name, text) || (pattern->is_glob && glob_matches(name, text));
}

static bool matches_plain(const struct pattern *pattern, const struct pattern_subject *subject)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);
	struct span plain = subject->plain;

	/* A thunk only leads to a function, so `*::find` does not mean it. */
	if (pattern->is_glob && plain_name_take_helper_phrase(&plain) &&
	    !plain_name_take_helper_phrase(&name))
		return false;
	return matches_text(pattern, subject->plain) ||
	       (subject->is_cut && span_starts_with(name, subject->buffer));
}

/* Fortran does not tell capitals from small letters. Only its names have two other spellings. */
static bool matches_fortran(const struct pattern *pattern, const struct pattern_subject *subject)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);

	return subject->plain.at != subject->linked.at &&
	       (span_equals_any_case(name, subject->plain) ||
		span_equals_any_case(name, subject->alias) ||
		matches_text(pattern, subject->linked));
}

static bool matches_name(const struct pattern *pattern, struct pattern_subject *subject)
{
	if (pattern->is_everything)
		return true;
	pattern_subject_decode(subject);
	if (pattern->owner != pattern)
		return matches_text(pattern, subject->linked);
	if (matches_plain(pattern, subject))
		return true;
	if (subject->is_mangled)
		return pattern_is_mangled(pattern) && matches_text(pattern, subject->linked);
	return matches_text(pattern, subject->alias) || matches_fortran(pattern, subject) ||
	       (pattern->has_quoting &&
		glob_matches(span_over(pattern->name, pattern->name_bytes), subject->linked));
}

static bool pattern_matches_subject(const struct pattern *pattern, struct pattern_subject *subject)
{
	return matches_name(pattern, subject) &&
	       (subject->is_in_any_object || matches_path(pattern, subject->object_path));
}

bool pattern_asks_for_patch(const struct pattern *pattern, const char *object_path,
			    bool is_executable)
{
	if (pattern->library)
		return true;
	if (path_is_glibc(object_path))
		return false;
	if (pattern->is_all)
		return is_executable || !path_is_system(object_path);
	if (pattern->is_glob || pattern->address)
		return is_executable && !pattern->is_everything;
	return true;
}

/* The first would enclose all other calls. */
bool pattern_is_start_up_plumbing(const char *symbol)
{
	return strcmp(symbol, "__libc_start_main") == 0 || strcmp(symbol, "__cxa_finalize") == 0;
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
	if (span_equals(typed, subject.alias))
		return 0;
	if (lacks_only_scopes(typed, subject.plain))
		return UNQUALIFIED_DISTANCE;

	struct span meant = pattern_is_mangled(pattern) ? subject.linked : subject.plain;
	uint32_t slips = spelling_distance(typed, meant);

	if (slips == SPELLING_FAR && span_bytes(subject.alias) != span_bytes(subject.plain))
		slips = spelling_distance(typed, subject.alias);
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

/* The storage holds the patterns and a zeroed one, the buckets of both indexes, and the plain
 * names. */
size_t pattern_list_bytes(const char *text)
{
	size_t count = count_items(span_of(text));

	return (count + 1) * (sizeof(struct pattern) + PATTERN_PLAIN_EXTRA_BYTES) +
	       2 * buckets_for(count) * sizeof(struct pattern *) +
	       PATTERN_PLAIN_BYTES(strlen(text));
}

/* Names that differ in case, or only where a plain name is cut, share a bucket. */
static const struct pattern **bucket_of(const struct pattern_index *index, struct span name)
{
	uint64_t hash = TEXT_HASH_SEED;

	for (size_t i = 0; i < span_bytes(name) && i < PLAIN_NAME_BYTES - 1; i++)
		hash = (hash ^ ascii_lower(name.at[i])) * TEXT_HASH_PRIME;
	return &index->buckets[(hash ^ hash >> 32) & (index->bucket_count - 1)];
}

static void index_prepend(struct pattern_index *index, struct pattern *pattern)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);
	bool is_walked = pattern->is_glob || pattern->has_quoting;
	const struct pattern **chain = is_walked ? &index->globs : bucket_of(index, name);
	char initial = span_peek(name, 0);

	pattern->next = *chain;
	*chain = pattern;
	index->exact_count += !is_walked;

	/* NUL stands for a symbol whose initial is not known without decoding it. */
	index->initials['\0'] = true;
	index->initials[(unsigned char)initial] = true;
	if (pattern_is_mangled(pattern) || pattern->has_quoting ||
	    (pattern->is_glob && !ascii_is_word(initial)))
		memset(index->initials, true, sizeof(index->initials));
}

void pattern_list_init(struct pattern_list *list, const char *text, void *storage)
{
	struct span rest = span_of(text);
	size_t count = count_items(rest);
	size_t bucket_count = buckets_for(count);
	struct pattern *patterns = storage;
	const struct pattern **buckets = (const struct pattern **)(patterns + count + 1);
	char *plain = (char *)(buckets + 2 * bucket_count);

	*list = (struct pattern_list){
		.patterns = patterns,
		.count = count,
		.selections = { .buckets = buckets, .bucket_count = bucket_count },
		.exclusions = { .buckets = buckets + bucket_count, .bucket_count = bucket_count },
	};
	for (size_t i = 0; i < count; i++) {
		struct span item = pattern_take_item(&rest);
		size_t capacity = PATTERN_PLAIN_BYTES(span_bytes(item));

		pattern_parse(item, plain, capacity, &patterns[i]);
		plain += capacity;
		if (i && span_starts_with(item, PATTERN_MEMBER) &&
		    pattern_takes_members(patterns[i - 1].owner)) {
			patterns[i].owner = patterns[i - 1].owner;
			patterns[i].excludes = patterns[i].owner->excludes;
			patterns[patterns[i].owner - patterns].has_members = true;
		}
		list->selects |= !patterns[i].excludes;
		list->has_addresses |= patterns[i].address != 0;
	}
	for (size_t i = count; i-- > 0;)
		index_prepend(patterns[i].excludes ? &list->exclusions : &list->selections,
			      &patterns[i]);
}

struct search {
	const struct pattern_list *list;
	const struct pattern_index *index;
	const struct pattern *previous;
	const struct pattern *best;
	struct pattern_subject *subject;
};

static bool has_member(const struct pattern_index *index, const struct pattern *pattern,
		       struct span linked)
{
	for (const struct pattern *at = *bucket_of(index, linked); at; at = at->next)
		if (at != pattern && at->owner == pattern && matches_text(at, linked))
			return true;
	return false;
}

static bool means(const struct search *search, const struct pattern *pattern)
{
	struct pattern_subject *subject = search->subject;

	/* A source file matches only through its members, and no other pattern does. */
	if (pattern->owner->is_source == (pattern->owner == pattern) ||
	    !pattern_matches_subject(pattern, subject))
		return false;
	if (search->list->ignores_aliases && !pattern->is_everything && !subject->is_mangled)
		return matches_text(pattern, subject->linked);
	if (!pattern->has_details || !subject->is_mangled)
		return true;
	if (search->list->has_details_of)
		return search->list->has_details_of(pattern, subject->symbol);
	return has_member(search->index, pattern, subject->linked) == pattern->excludes;
}

/* Looks for a match that lies after the previous one, and before the best so far. */
static void search_chain(struct search *search, const struct pattern *chain)
{
	for (; chain && (!search->best || chain < search->best); chain = chain->next)
		if ((!search->previous || chain->owner > search->previous) && means(search, chain))
			search->best = chain->owner;
}

static const struct pattern *search(const struct pattern_list *list,
				    const struct pattern_index *index,
				    const struct pattern *previous, struct pattern_subject *subject)
{
	struct search search = { list, index, previous, NULL, subject };

	if (pattern_index_is_empty(index))
		return NULL;
	/* A name that turns out not to decode goes by its mangled text. */
	if (!index->initials[(unsigned char)subject->symbol[0]] &&
	    !index->initials[(unsigned char)plain_name_initial(subject->symbol)])
		return NULL;
	if (index->exact_count) {
		pattern_subject_decode(subject);
		search_chain(&search, *bucket_of(index, subject->plain));
		if (subject->plain.at != subject->linked.at && index->initials['_'])
			search_chain(&search, *bucket_of(index, subject->linked));
		if (span_bytes(subject->alias) != span_bytes(subject->plain))
			search_chain(&search, *bucket_of(index, subject->alias));
	}
	search_chain(&search, index->globs);
	return search.best;
}

bool pattern_list_excludes(const struct pattern_list *list, const char *symbol,
			   const char *object_path)
{
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, object_path);
	return search(list, &list->exclusions, NULL, &subject);
}

bool pattern_list_may_exclude(const struct pattern_list *list, const char *symbol)
{
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, NULL);
	subject.is_in_any_object = true;
	return search(list, &list->exclusions, NULL, &subject);
}

bool pattern_list_excludes_address(const struct pattern_list *list, uint64_t address,
				   const char *object_path)
{
	char buffer[sizeof("0xffffffffffffffff")];
	struct text name = text_over(buffer, sizeof(buffer));

	text_add(&name, "0x");
	text_add_hex(&name, address);
	for (const struct pattern *at = *bucket_of(&list->exclusions, span_of(buffer)); at;
	     at = at->next)
		if (at->address == address && matches_path(at, object_path))
			return true;
	return false;
}

const struct pattern *pattern_list_next_match(const struct pattern_list *list,
					      const struct pattern *previous, const char *symbol,
					      const char *object_path)
{
	struct pattern_subject subject;

	pattern_subject_init(&subject, symbol, object_path);

	const struct pattern *match = search(list, &list->selections, previous, &subject);

	return match && !search(list, &list->exclusions, NULL, &subject) ? match : NULL;
}
