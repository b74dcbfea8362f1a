#include "diagnosis/inlining.h"
#include "base/map.h"
#include "symbols/inlined.h"
#include <string.h>

typedef ARRAY(const struct object *) object_array;

struct inlining {
	struct directory *directory;
	bool with_globs;
	struct map worthwhile; /* the patterns' texts */
	struct map found;      /* those for which there is any function */
	struct map searches;   /* pairs of a pattern and an object */
};

static bool is_worthwhile(const struct inlining *inlining, const struct pattern *pattern)
{
	return !pattern->is_glob || (inlining->with_globs && pattern->library);
}

static void classify_patterns(struct inlining *inlining)
{
	ARRAY_EACH(each, &inlining->directory->pattern_sets.items) {
		const struct pattern_set *set = *each;

		for (size_t i = 0; i < set->list.count; i++)
			if (is_worthwhile(inlining, &set->list.patterns[i]))
				map_set(&inlining->worthwhile, (uintptr_t)set->typed[i], true);
	}
	ARRAY_EACH(each, &inlining->directory->notes.items) {
		const struct symbol_note *note = *each;

		if (note->pattern && note->status != FINDING_NEAREST)
			map_set(&inlining->found, (uintptr_t)note->pattern, true);
	}
}

static void add_once(object_array *objects, const struct object *object)
{
	ARRAY_EACH(known, objects)
		if (*known == object)
			return;
	ARRAY_ADD(objects, object);
}

/* Asking for `malloc` must not mean reading all of glibc's debug information. */
static bool is_system_library(const struct object *object)
{
	return !strncmp(object->path, "/lib", strlen("/lib")) ||
	       !strncmp(object->path, "/usr/lib", strlen("/usr/lib"));
}

static bool invites_search(const struct inlining *inlining, const struct symbol_note *note)
{
	if (!note->pattern || !note->object ||
	    !map_get(&inlining->worthwhile, (uintptr_t)note->pattern))
		return false;
	if (note->status == FINDING_PATCHED)
		return true;
	return !is_system_library(note->object) &&
	       (note->status == FINDING_DEFINED ||
		(note->status == FINDING_NEAREST &&
		 !map_get(&inlining->found, (uintptr_t)note->pattern)));
}

static uint64_t search_key(const struct symbol_note *note)
{
	return (word_hash((uintptr_t)note->object) ^ (uintptr_t)note->pattern) | 1ULL << 63;
}

static void choose_objects(struct inlining *inlining, object_array *objects)
{
	ARRAY_EACH(each, &inlining->directory->notes.items) {
		const struct symbol_note *note = *each;

		if (invites_search(inlining, note)) {
			map_set(&inlining->searches, search_key(note), true);
			add_once(objects, note->object);
		}
	}
}

static void note_inlined(const struct inlining *inlining, struct symbol_note note)
{
	ARRAY_EACH(each, &inlining->directory->pattern_sets.items) {
		const struct pattern_set *set = *each;

		for (const struct pattern *match = NULL;
		     (match = pattern_list_next_match(&set->list, match, note.symbol,
						      note.object->path));) {
			note.pattern = set->typed[match - set->list.patterns];
			if (map_get(&inlining->searches, search_key(&note)))
				directory_add_note(inlining->directory, note);
		}
	}
}

static void search_object(const struct inlining *inlining, const struct object *object)
{
	struct binary *binary = directory_binary(object);
	AUTO_ARRAY name_array inlined = { 0 };

	if (binary)
		binary_list_inlined(binary, &inlined);
	ARRAY_EACH(name, &inlined)
		note_inlined(inlining, (struct symbol_note){ .symbol = *name,
							     .detail = "",
							     .object = object,
							     .status = FINDING_INLINED });
}

void inlining_add_notes(struct directory *directory, bool with_globs)
{
	struct inlining inlining = { .directory = directory, .with_globs = with_globs };
	AUTO_ARRAY object_array objects = { 0 };

	classify_patterns(&inlining);
	choose_objects(&inlining, &objects);
	ARRAY_EACH(object, &objects)
		search_object(&inlining, *object);
	map_deinit(&inlining.worthwhile);
	map_deinit(&inlining.found);
	map_deinit(&inlining.searches);
}
