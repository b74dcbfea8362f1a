#include "shared/select/pattern_match.h"
#include "shared/select/pattern_syntax.h"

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
