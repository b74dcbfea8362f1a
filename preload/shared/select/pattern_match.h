/* Matches one symbol against many patterns, decoding its name once and only if need be. */
#ifndef TSCPROF_SHARED_SELECT_PATTERN_MATCH_H
#define TSCPROF_SHARED_SELECT_PATTERN_MATCH_H

#include "shared/select/pattern.h"
#include "shared/select/plain_name.h"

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

void pattern_subject_decode(struct pattern_subject *subject);
bool pattern_matches_subject(const struct pattern *pattern, struct pattern_subject *subject);

/* Only such a pattern is held against mangled text, where `*alloc*` would find parameter types. */
static inline bool pattern_is_mangled(const struct pattern *pattern)
{
	struct span name = span_over(pattern->plain, pattern->plain_bytes);

	return span_starts_with(name, "_Z") || span_starts_with(name, "_R");
}

#endif
