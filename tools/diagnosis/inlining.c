#include "diagnosis/inlining.h"
#include "base/map.h"
#include "shared/select/plain_name.h"
#include "shared/select/system_path.h"
#include "symbols/binary.h"
#include <string.h>

/* The functions of tscprof.h, which are inlined into whatever marks a region. */
#define HEADER_PREFIX "tscprof_"

typedef ARRAY(const struct object *) object_array;

struct inlining {
	struct registry *registry;
	bool with_globs;
	struct map worthwhile; /* the patterns' texts */
	struct map found;      /* those for which there is any function */
	struct map searches;   /* pairs of a pattern and an object */
	struct map regions;    /* by the function that marks them: see key_of() */
};

static bool is_worthwhile(const struct inlining *inlining, const struct pattern *pattern,
			  const char *typed)
{
	return !pattern->is_glob ||
	       ((inlining->with_globs || !map_get(&inlining->found, (uintptr_t)typed)) &&
		pattern_asks_for_patch(pattern, "", true));
}

static void classify_patterns(struct inlining *inlining)
{
	INTERN_EACH(const struct finding, finding, &inlining->registry->findings)
		if (finding->pattern && finding->status != FINDING_NEAREST)
			map_set(&inlining->found, (uintptr_t)finding->pattern, true);
	INTERN_EACH(const struct pattern_set, set, &inlining->registry->pattern_sets)
		for (size_t i = 0; i < set->list.count; i++)
			if (is_worthwhile(inlining, set->list.patterns[i].owner, set->typed[i]))
				map_set(&inlining->worthwhile, (uintptr_t)set->typed[i], true);
}

static void add_once(object_array *objects, const struct object *object)
{
	ARRAY_EACH(known, objects)
		if (*known == object)
			return;
	ARRAY_ADD(objects, object);
}

static bool invites_search(const struct inlining *inlining, const struct finding *finding)
{
	if (!finding->pattern || !finding->object ||
	    !map_get(&inlining->worthwhile, (uintptr_t)finding->pattern))
		return false;
	if (finding->status == FINDING_PATCHED)
		return true;
	/* Asking for `malloc` must not mean reading all of glibc's debug information. */
	return !path_is_system(finding->object->path) &&
	       (finding->status == FINDING_DEFINED ||
		(finding->status == FINDING_NEAREST &&
		 !map_get(&inlining->found, (uintptr_t)finding->pattern)));
}

static uint64_t search_key(const struct finding *finding)
{
	return (word_hash((uintptr_t)finding->object) ^ (uintptr_t)finding->pattern) | 1ULL << 63;
}

static void choose_objects(struct inlining *inlining, object_array *objects)
{
	INTERN_EACH(const struct finding, finding, &inlining->registry->findings) {
		if (invites_search(inlining, finding)) {
			map_set(&inlining->searches, search_key(finding), true);
			add_once(objects, finding->object);
		}
	}
}

static void add_inlined(const struct inlining *inlining, struct finding finding)
{
	INTERN_EACH(const struct pattern_set, set, &inlining->registry->pattern_sets) {
		for (const struct pattern *match = NULL;
		     (match = pattern_list_next_match(&set->list, match, finding.symbol,
						      finding.object->path));) {
			finding.pattern = set->typed[match - set->list.patterns];
			if (map_get(&inlining->searches, search_key(&finding)))
				registry_add_finding(inlining->registry, finding);
		}
	}
}

/* Debug information may name a function in full in one place, and without its scopes in another. */
static uint64_t key_of(const char *symbol)
{
	char buffer[PLAIN_NAME_BYTES];
	struct text plain = text_over(buffer, sizeof(buffer));
	const char *name = plain_name_of_symbol(span_of(symbol), &plain) ? buffer : symbol;

	if (strrchr(name, ':'))
		name = strrchr(name, ':') + 1;
	return text_hash(TEXT_HASH_SEED, name, strcspn(name, "<")) | 1;
}

static void find_regions(struct inlining *inlining, const struct object *object,
			 struct binary *binary)
{
	INTERN_EACH(const struct site, site, &inlining->registry->sites) {
		AUTO_ARRAY source_frame_array frames = { 0 };

		if (site->object == object && site->definition->function->is_region)
			binary_locate(binary, site->address - 1, &frames);
		ARRAY_EACH(frame, &frames) {
			if (frame->function && !strstr(frame->function, HEADER_PREFIX)) {
				map_set_pointer(&inlining->regions, key_of(frame->function),
						site->definition->symbol);
				break;
			}
		}
	}
}

static void search_object(struct inlining *inlining, const struct object *object)
{
	struct binary *binary = registry_binary(object);
	AUTO_ARRAY name_array inlined = { 0 };

	if (!binary)
		return;
	binary_list_inlined(binary, &inlined);
	find_regions(inlining, object, binary);
	ARRAY_EACH(name, &inlined)
		add_inlined(
			inlining,
			(struct finding){
				.symbol = *name,
				.detail = map_get_pointer(&inlining->regions, key_of(*name)) ?: "",
				.object = object,
				.status = FINDING_INLINED });
}

void inlining_add_findings(struct registry *registry, bool with_globs)
{
	struct inlining inlining = { .registry = registry, .with_globs = with_globs };
	AUTO_ARRAY object_array objects = { 0 };

	classify_patterns(&inlining);
	choose_objects(&inlining, &objects);
	ARRAY_EACH(object, &objects)
		search_object(&inlining, *object);
	map_deinit(&inlining.worthwhile);
	map_deinit(&inlining.found);
	map_deinit(&inlining.searches);
	map_deinit(&inlining.regions);
}
