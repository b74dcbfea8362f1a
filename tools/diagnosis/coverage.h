/* What became of each pattern that the runs were given, and of each name that it selects. */
#ifndef TSCPROF_TOOLS_DIAGNOSIS_COVERAGE_H
#define TSCPROF_TOOLS_DIAGNOSIS_COVERAGE_H

#include "base/map.h"
#include "profile/registry.h"

enum reach {
	REACH_TIMED,
	REACH_NEVER_CALLED,
	REACH_UNREACHABLE,
	REACH_NOT_FOUND,
};

extern const char *const reach_names[];

struct coverage_entry {
	const char *pattern; /* NULL for the default selection, and for regions */
	const char *symbol;  /* as linked, less any clone suffix; NULL if nothing was found */

	const struct object *object; /* NULL if unknown */
	uint64_t calls;
	enum reach reach;
	/* Why some or all of its calls are not seen; FINDING_WRAPPED if nothing is in the way. */
	enum trace_finding_status obstacle;
	ARRAY(const struct finding *) details; /* the findings in which the recorder says more */
	const struct coverage_pattern *absent; /* its pattern, if that found nothing */
	uint32_t statuses; /* a bit for each enum trace_finding_status that a finding has */
	/* One that an inlined function marks, which then sees all of its calls. */
	const char *region;
	bool is_region;
};

struct coverage_pattern {
	const char *text;

	bool is_glob;
	bool was_looked_up; /* by the launcher */
	bool names_object;
	bool is_excluded; /* It has the name of `nearest`, which an exclusion leaves out. */
	const struct finding *nearest;
	const struct finding *searched; /* in the object that it names, or else in an executable */
	ARRAY(const struct finding *) libraries; /* the user's own, if it names no object */
	ARRAY(struct coverage_entry *) entries;
};

struct coverage {
	struct intern_table patterns; /* of struct coverage_pattern, in the order typed */
	struct intern_table entries;
	struct map by_name; /* entries, by their pattern and their printed or plain name */
};

/* Inlining is looked into for a glob only if it found nothing, or if `is_thorough`. */
void coverage_init(struct coverage *coverage, struct registry *registry, bool is_thorough);
void coverage_deinit(struct coverage *coverage);

#define AUTO_COVERAGE CLEANUP(coverage_deinit)

/* For a pattern that found nothing, the selection is tried on the pattern's own text. */
bool coverage_entry_is_in(const struct coverage_entry *entry, const struct selection *selection);

/* Why a stripped object's own functions were not found, and what to do. The caller frees it. */
char *coverage_explain_stripped(const struct object *object);

/* What may be wrong with a pattern that matched nothing, apart from the build; or NULL. */
char *coverage_explain_pattern(const struct coverage_pattern *absent);

/* Why calls are missed and how to see them, or NULL. The caller frees the sentence. */
char *coverage_explain(const struct coverage_entry *entry);

#endif
