#include "choose/census.h"
#include "base/critical.h"
#include "base/memory.h"
#include "choose/selection.h"
#include "elf/objects.h"
#include "elf/symbols.h"
#include "elf/system.h"
#include "run/catalog.h"
#include "run/run.h"
#include "shared/select/system_path.h"
#include "shared/text/text.h"

/* Findings per pattern and process, of those that only list names. */
#define MAX_LISTED 4096
#define MAX_LISTED_FOR_EVERYTHING 256
/* Each search for a nearest name reads the object's whole symbol table. */
#define MAX_NEAREST_SEARCHES 32
#define DETAIL_BYTES 256

struct finding_counts {
	uint32_t listed;
	uint32_t missed;
	uint32_t refused;
	bool has_match; /* A lazy slot is none yet, if its function's object will decide. */
};

/* One for each pattern, and a last for the default selection. */
static struct finding_counts *all_counts;

static struct finding_counts *counts_of(const struct pattern *pattern)
{
	static struct finding_counts without_memory;

	if (!all_counts &&
	    !(all_counts = memory_keep((run.patterns.count + 1) * sizeof(*all_counts))))
		return &without_memory;
	return &all_counts[pattern ? (size_t)(pattern - run.patterns.patterns)
				   : run.patterns.count];
}

/* Long lists of one kind must not crowd out the others. */
static uint32_t *count_of(struct finding_counts *counts, enum trace_finding_status status)
{
	if (status == FINDING_WRAPPED || status == FINDING_PATCHED || status == FINDING_DEFINED ||
	    status == FINDING_DATA)
		return &counts->listed;
	return status == FINDING_REFUSED ? &counts->refused : &counts->missed;
}

static void write_finding(const struct pattern *pattern, enum trace_finding_status status,
			  struct object *definer, const char *name, const char *detail,
			  uint32_t distance)
{
	lock_take(LOCK_CATALOG);
	catalog_add_finding(pattern ? pattern - run.patterns.patterns : FINDING_NO_PATTERN, status,
			    definer, name, detail, distance);
	lock_release(LOCK_CATALOG);
}

static void add_finding(const struct pattern *pattern, enum trace_finding_status status,
			struct object *definer, const char *name, const char *detail)
{
	uint32_t *count = count_of(counts_of(pattern), status);
	uint32_t limit = pattern && selection_is_everything(pattern) ? MAX_LISTED_FOR_EVERYTHING
								     : MAX_LISTED;

	if (definer ||
	    (pattern && !pattern->library && !pattern_list_may_exclude(&run.patterns, name)))
		counts_of(pattern)->has_match = true;
	if (++*count <= limit || status == FINDING_REFUSED)
		write_finding(pattern, status, definer, name, detail, 0);
	else
		run_count_loss(LOSS_FINDINGS, 1);
}

static const struct pattern *next_match(const struct pattern *previous, const char *name,
					const struct object *definer)
{
	return pattern_list_next_match(&run.patterns, previous, name,
				       definer ? definer->path : NULL);
}

void census_add(enum trace_finding_status status, struct object *definer, const char *name,
		const char *detail)
{
	if (!run.patterns.selects)
		add_finding(NULL, status, definer, name, detail);
	for (const struct pattern *match = NULL; (match = next_match(match, name, definer));)
		add_finding(match, status, definer, name, detail);
}

bool census_is_named(const char *name, const struct object *definer)
{
	for (const struct pattern *match = NULL; (match = next_match(match, name, definer));)
		if (!selection_is_everything(match))
			return true;
	return false;
}

/* What dlsym returns is not part of any object's description, and may be new in any process. */
static bool is_news(const struct object *user)
{
	return !user || !user->is_fresh || user->is_new_to_run;
}

void census_add_wrapped(const struct object *user, const char *name, struct object *definer)
{
	if (!is_news(user) || !selection_times(user, name, definer))
		return;
	census_add(FINDING_WRAPPED, definer, name, "");
	if (user && user->is_fresh && user->is_late)
		census_add(FINDING_EARLY_MISSED, definer, name, user->path);
}

void census_add_missed_pointers(const struct object *user, const char *name, struct object *definer,
				const struct definition *alias)
{
	char buffer[DETAIL_BYTES];
	struct text detail = text_over(buffer, sizeof(buffer));

	if (!is_news(user))
		return;
	if (alias) {
		text_add(&detail, "calls through pointers count as its alias ");
		text_add(&detail, alias->name);
	}
	census_add(FINDING_POINTERS_MISSED, definer, name, buffer);
}

static bool has_particular_pattern(void)
{
	for (size_t i = 0; i < run.patterns.count; i++)
		if (!run.patterns.patterns[i].excludes &&
		    !selection_is_everything(&run.patterns.patterns[i]))
			return true;
	return false;
}

static void add_export(const struct pattern *pattern, struct object *object,
		       const Elf64_Sym *symbol, const char *name)
{
	const char *refusal = selection_symbol_refusal(symbol, name);

	if (symbol_is_function(symbol))
		add_finding(pattern, refusal ? FINDING_REFUSED : FINDING_DEFINED, object, name,
			    refusal ? refusal : "");
	else if (!pattern->is_glob)
		add_finding(pattern, FINDING_DATA, object, name, "");
}

void census_add_definitions(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;

	if (!object->is_new_to_run || !has_particular_pattern())
		return;
	for (size_t i = 1, count = dynamic_symbol_count(dynamic); i < count; i++) {
		const Elf64_Sym *symbol = &dynamic->symbols[i];
		const char *name = dynamic_name(dynamic, symbol);

		if (symbol->st_shndx == SHN_UNDEF)
			continue;
		for (const struct pattern *match = NULL; (match = next_match(match, name, object));)
			if (!selection_is_everything(match))
				add_export(match, object, symbol, name);
	}
}

static bool is_vdso(const struct object *object)
{
	return object_holds_code(object, (uintptr_t)system_functions.vdso_clock_gettime);
}

/* Whether it is worth telling the user that this object is stripped, if nothing is found. */
static bool is_meant(const struct pattern *pattern, const struct object *object)
{
	if (pattern->library)
		return pattern_matches_object(pattern, object->path);
	return object->is_executable || (selection_asks_for_patch(pattern, object) &&
					 !path_is_system(object->path) && !is_vdso(object));
}

static void add_nearest_to(const struct pattern *pattern, struct object *object,
			   const struct symbols *symbols)
{
	const char *nearest = NULL;
	uint32_t least = PATTERN_FAR;

	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);) {
		uint32_t distance = symbol_is_function(symbol.entry)
					    ? pattern_distance(pattern, symbol.name)
					    : PATTERN_FAR;

		/* Nobody means one of glibc's own static functions by a slip. */
		if (distance < least &&
		    (!distance || symbol.is_exported || !object_is_glibc(object))) {
			least = distance;
			nearest = symbol.name;
		}
	}

	const char *detail = !is_meant(pattern, object) ? ""
			     : symbols->table_count	? NEAREST_HAS_SYMBOLS
							: NEAREST_STRIPPED;

	/* Even without a name, it tells a report whose debug information to search. */
	if (nearest || symbols->table_count || *detail)
		write_finding(pattern, FINDING_NEAREST, object, nearest ? nearest : "", detail,
			      least);
}

static bool needs_search(const struct pattern *pattern, const struct object *object)
{
	if (pattern->owner != pattern || (pattern->is_source && pattern->is_glob) ||
	    pattern->address)
		return false;
	/* A glob has no nearest name, but an object whose own functions it means may be stripped.
	 */
	if (pattern->is_glob && (!pattern_matches_object(pattern, object->path) ||
				 !selection_asks_for_patch(pattern, object) || is_vdso(object)))
		return false;
	/* Whoever asks for all of an object must hear of that, whatever was found. */
	if (pattern->is_everything)
		return !pattern->excludes;
	return !pattern->excludes && !counts_of(pattern)->has_match;
}

void census_add_nearest(struct object *object)
{
	struct symbols symbols;
	size_t searches = 0;

	for (size_t i = 0; object->is_new_to_run && i < run.patterns.count; i++) {
		if (searches == MAX_NEAREST_SEARCHES ||
		    !needs_search(&run.patterns.patterns[i], object))
			continue;
		if (!searches++)
			symbols_init(&symbols, object);
		add_nearest_to(&run.patterns.patterns[i], object, &symbols);
	}
	if (searches)
		symbols_deinit(&symbols);
}
