#include "diagnosis/coverage.h"
#include "base/map.h"
#include "base/words.h"
#include "diagnosis/inlining.h"
#include "shared/select/alias.h"
#include "shared/select/pattern_syntax.h"
#include "shared/select/plain_name.h"
#include "shared/select/system_path.h"
#include "symbols/demangle.h"
#include "symbols/signature.h"

#define BIT(status) (1U << (status))

const char *const reach_names[] = {
	[REACH_TIMED] = "timed",
	[REACH_NEVER_CALLED] = "never called",
	[REACH_UNREACHABLE] = "unreachable",
	[REACH_NOT_FOUND] = "not found",
};

/* Where a name has several findings, the first of these explains most. */
static const struct obstacle {
	enum trace_finding_status status;
	bool affects_wrapped; /* It hides calls even of a function that is otherwise seen. */
	bool yields_to_patching;
	const char *reason;
} obstacles[] = {
	{ FINDING_REFUSED, true, false, "it cannot be wrapped safely" },
	{ FINDING_FOLDED, true, false,
	  "its calls are counted under a function with the same code" },
	{ FINDING_SHARED, true, false, "its count includes a function with the same code" },
	{ FINDING_SUBSTITUTED, true, false,
	  "the program calls a variant in its place, which is not selected" },
	{ FINDING_EARLY_MISSED, true, false,
	  "early calls may be missing, since a library gave no notice of being loaded" },
	{ FINDING_INTERNAL_MISSED, true, true, "calls from inside its own object are not seen" },
	{ FINDING_POINTERS_MISSED, true, true, "calls through pointers are not seen" },
	{ FINDING_LOCAL, false, true, "it is called directly, not through the dynamic linker" },
	{ FINDING_INLINED, false, false,
	  "it was inlined everywhere; mark it noinline, or put a TSCPROF_SCOPE in it" },
	{ FINDING_INLINED, true, false, "some calls were inlined, and those are not seen" },
	{ FINDING_DEFINED, false, true, "no other object imports it" },
	{ FINDING_DATA, false, false, "it is data, not a function" },
};

static struct coverage_pattern *pattern_for(struct coverage *coverage, const char *text)
{
	struct coverage_pattern *pattern = INTERN(
		&coverage->patterns, &(struct coverage_pattern){ .text = text }, is_glob, NULL);

	if (!text)
		pattern->is_glob = true;
	return pattern;
}

static struct coverage_entry *entry_for(struct coverage *coverage, struct registry *registry,
					const char *pattern, const char *symbol)
{
	struct span name = symbol ? plain_name_strip_clone(span_of(symbol)) : (struct span){ 0 };
	struct coverage_entry identity = {
		.pattern = pattern,
		.symbol = symbol && *name.end
				  ? intern_string(&registry->strings, name.at, span_bytes(name))
				  : symbol,
	};
	bool is_new;
	struct coverage_entry *entry = INTERN(&coverage->entries, &identity, object, &is_new);

	if (is_new)
		ARRAY_ADD(&pattern_for(coverage, pattern)->entries, entry);
	return entry;
}

static void add_patterns(struct coverage *coverage, const struct pattern_set *set)
{
	for (size_t i = 0; i < set->list.count; i++) {
		const struct pattern *typed = &set->list.patterns[i];

		if (typed->excludes || typed->owner != typed)
			continue;

		struct coverage_pattern *pattern = pattern_for(coverage, set->typed[i]);

		pattern->is_glob = typed->is_glob;
		pattern->names_object = typed->library;
		pattern->was_looked_up |= typed->has_members;
	}
}

/* Keeps one detail for each kind of obstacle, but every variant that was called instead. */
static void add_detail(struct coverage_entry *entry, const struct finding *finding)
{
	ARRAY_EACH(known, &entry->details)
		if ((*known)->status == finding->status &&
		    ((*known)->detail == finding->detail || finding->status != FINDING_SUBSTITUTED))
			return;
	ARRAY_ADD(&entry->details, finding);
}

static bool is_stripped(const struct finding *searched)
{
	return strcmp(searched->detail, NEAREST_STRIPPED) == 0;
}

static uint64_t name_key(const char *pattern, const char *name)
{
	return (text_hash(TEXT_HASH_SEED, name, strlen(name)) ^ (uintptr_t)pattern) | 1ULL << 63;
}

/* The name in the source, which selects the function with all its overloads and instances. */
static char *name_alone(const char *symbol)
{
	char buffer[PLAIN_NAME_BYTES];
	struct text plain = text_over(buffer, sizeof(buffer));
	struct span linked = plain_name_strip_clone(span_of(symbol));

	if (plain_name_of_symbol(linked, &plain))
		return memory_copy_string(buffer);

	/* A contained or nested function is linked with a number, as in `tidy.0`. */
	struct span name = memchr(linked.at, '.', span_bytes(linked)) ? alias_of(linked) : linked;

	return memory_copy_prefix(name.at, span_bytes(name));
}

static void index_by_name(struct coverage *coverage)
{
	INTERN_EACH(struct coverage_entry, entry, &coverage->entries) {
		AUTO_FREE char *printed = demangle(entry->symbol);
		AUTO_FREE char *alone = name_alone(entry->symbol);
		const char *names[] = { printed, alone };

		for (size_t i = 0; i < COUNT_OF(names) && !entry->is_region; i++) {
			uint64_t key = name_key(entry->pattern, names[i]);

			if (entry->calls || !map_get(&coverage->by_name, key))
				map_set_pointer(&coverage->by_name, key, entry);
		}
	}
}

/*
 * Debug information may have another variant of a constructor than was linked, or no linked name at
 * all. So what was inlined meets what was recorded by the name that is printed.
 */
static void add_inlined(struct coverage *coverage, struct registry *registry,
			const struct finding *finding)
{
	if (!coverage->by_name.table.count)
		index_by_name(coverage);

	AUTO_FREE char *printed = demangle(finding->symbol);
	uint64_t key = name_key(finding->pattern, printed);
	struct coverage_entry *entry =
		map_get_pointer(&coverage->by_name, key)
			?: entry_for(coverage, registry, finding->pattern, finding->symbol);

	map_set_pointer(&coverage->by_name, key, entry);
	entry->statuses |= BIT(FINDING_INLINED);
	entry->object = entry->object ?: finding->object;
	if (*finding->detail)
		entry->region = finding->detail;
}

/* The preload finds every namesake of a pattern with a signature. */
static bool is_meant(struct registry *registry, const struct finding *finding)
{
	if (!finding->pattern || !strpbrk(finding->pattern, "(<{"))
		return true;
	INTERN_EACH(const struct pattern_set, set, &registry->pattern_sets)
		for (const struct pattern *match = NULL;
		     (match = pattern_list_next_match(&set->list, match, finding->symbol, NULL));)
			if (set->typed[match - set->list.patterns] == finding->pattern)
				return true;
	return false;
}

static void add_search(struct coverage_pattern *pattern, const struct finding *finding)
{
	if (*finding->symbol &&
	    (!pattern->nearest || finding->distance < pattern->nearest->distance))
		pattern->nearest = finding;
	if (!*finding->detail || !finding->object)
		return;
	if (!pattern->names_object && !finding->object->is_executable)
		ARRAY_ADD(&pattern->libraries, finding);
	/* A stripped shell that only starts the program is not to blame. */
	else if (!pattern->searched || is_stripped(pattern->searched))
		pattern->searched = finding;
}

static void add_finding(struct coverage *coverage, struct registry *registry,
			const struct finding *finding)
{
	if (finding->status == FINDING_NEAREST) {
		add_search(pattern_for(coverage, finding->pattern), finding);
		return;
	}
	if (!is_meant(registry, finding)) {
		pattern_for(coverage, finding->pattern)->nearest = finding;
		return;
	}

	struct coverage_entry *entry =
		entry_for(coverage, registry, finding->pattern, finding->symbol);

	entry->statuses |= BIT(finding->status);
	if (finding->object && (!entry->object || finding->status == FINDING_WRAPPED ||
				finding->status == FINDING_PATCHED))
		entry->object = finding->object;
	if (*finding->detail)
		add_detail(entry, finding);
}

static bool depends_on_object(struct registry *registry, const struct finding *finding)
{
	INTERN_EACH(const struct pattern_set, set, &registry->pattern_sets)
		if (pattern_list_may_exclude(&set->list, finding->symbol))
			return true;
	return finding->pattern && strchr(finding->pattern, '@');
}

/*
 * A lazy slot is wrapped before we know which object defines the function. Where an @object selects
 * or excludes it, such a finding counts only if another finding confirms the object.
 */
static void add_findings(struct coverage *coverage, struct registry *registry)
{
	AUTO_MAP struct map located = { 0 };

	INTERN_EACH(const struct finding, finding, &registry->findings)
		if (finding->object && finding->status != FINDING_NEAREST)
			map_set(&located, name_key(finding->pattern, finding->symbol), true);
	INTERN_EACH(const struct finding, finding, &registry->findings)
		if (finding->status != FINDING_INLINED &&
		    (finding->object || !depends_on_object(registry, finding) ||
		     map_get(&located, name_key(finding->pattern, finding->symbol))))
			add_finding(coverage, registry, finding);
}

static void add_calls(struct coverage_entry *entry, const struct definition *definition)
{
	entry->calls += definition->calls;
	entry->is_region = definition->function->is_region;
	if (definition->object)
		entry->object = definition->object;
}

static void add_definition(struct coverage *coverage, struct registry *registry,
			   const struct definition *definition)
{
	const char *path = definition->object ? definition->object->path : NULL;
	AUTO_MAP struct map counted = { 0 }; /* Several runs may have been given one pattern. */

	if (definition->flags & DEFINITION_UNASKED)
		return;
	INTERN_EACH(const struct pattern_set, set, &registry->pattern_sets) {
		const struct pattern *match = NULL;

		while ((match = pattern_list_next_match(&set->list, match, definition->symbol,
							path))) {
			const char *text = set->typed[match - set->list.patterns];

			if (!map_get(&counted, (uintptr_t)text))
				add_calls(entry_for(coverage, registry, text, definition->symbol),
					  definition);
			map_set(&counted, (uintptr_t)text, true);
		}
	}
	if (!counted.table.count)
		add_calls(entry_for(coverage, registry, NULL, definition->symbol), definition);
}

static const struct obstacle *obstacle_of(const struct coverage_entry *entry)
{
	uint32_t statuses = entry->statuses & ~(entry->region ? BIT(FINDING_INLINED) : 0);

	for (size_t i = 0; i < COUNT_OF(obstacles); i++)
		if (statuses & BIT(obstacles[i].status) &&
		    (obstacles[i].affects_wrapped || entry->reach == REACH_UNREACHABLE))
			return &obstacles[i];
	return NULL;
}

static void judge(struct coverage_entry *entry)
{
	if (entry->calls || entry->region)
		entry->reach = REACH_TIMED;
	else if (entry->statuses &
		 (BIT(FINDING_WRAPPED) | BIT(FINDING_PATCHED) | BIT(FINDING_POINTERS_MISSED)))
		entry->reach = REACH_NEVER_CALLED;
	else
		entry->reach = entry->symbol ? REACH_UNREACHABLE : REACH_NOT_FOUND;

	const struct obstacle *obstacle = obstacle_of(entry);

	entry->obstacle = obstacle ? obstacle->status : FINDING_WRAPPED;
}

static bool is_excluded(struct registry *registry, const struct finding *nearest)
{
	if (!nearest || nearest->status != FINDING_NEAREST || nearest->distance || !nearest->object)
		return false;

	const char *path = nearest->object->path;

	INTERN_EACH(const struct pattern_set, set, &registry->pattern_sets) {
		struct binary *binary =
			set->list.has_addresses ? registry_binary(nearest->object) : NULL;

		if (pattern_list_excludes(&set->list, nearest->symbol, path) ||
		    (binary && pattern_list_excludes_address(
				       &set->list, binary_start_of(binary, nearest->symbol), path)))
			return true;
	}
	return false;
}

void coverage_init(struct coverage *coverage, struct registry *registry, bool is_thorough)
{
	*coverage = (struct coverage){ 0 };
	inlining_add_findings(registry, is_thorough);
	ARRAY_EACH(set, &registry->pattern_sets.items)
		add_patterns(coverage, *set);
	add_findings(coverage, registry);
	ARRAY_EACH(definition, &registry->definitions.items)
		if (((const struct definition *)*definition)->calls)
			add_definition(coverage, registry, *definition);
	INTERN_EACH(const struct finding, finding, &registry->findings)
		if (finding->status == FINDING_INLINED && is_meant(registry, finding))
			add_inlined(coverage, registry, finding);
	INTERN_EACH(struct coverage_pattern, pattern, &coverage->patterns) {
		if (pattern->entries.count || !pattern->text)
			continue;
		entry_for(coverage, registry, pattern->text, NULL)->absent = pattern;
		pattern->is_excluded = is_excluded(registry, pattern->nearest);
	}
	ARRAY_EACH(entry, &coverage->entries.items)
		judge(*entry);
}

void coverage_deinit(struct coverage *coverage)
{
	INTERN_EACH(struct coverage_pattern, pattern, &coverage->patterns) {
		ARRAY_FREE(&pattern->entries);
		ARRAY_FREE(&pattern->libraries);
	}
	ARRAY_EACH(entry, &coverage->entries.items)
		ARRAY_FREE(&((struct coverage_entry *)*entry)->details);
	intern_deinit(&coverage->patterns);
	intern_deinit(&coverage->entries);
	map_deinit(&coverage->by_name);
}

bool coverage_entry_is_in(const struct coverage_entry *entry, const struct selection *selection)
{
	if (!selection || !selection->text)
		return true;

	const char *symbol = entry->symbol ?: entry->pattern;
	AUTO_FREE char *name = entry->is_region ? NULL : demangle(symbol);
	bool needs_place = selection->has_sources || selection->list.has_addresses;
	struct binary *binary =
		entry->object && needs_place ? registry_binary(entry->object) : NULL;
	uint64_t start = binary ? binary_start_of(binary, symbol) : 0;

	return selection_includes_code(
		selection, symbol, name ?: symbol, entry->object ? entry->object->path : "", start,
		start && selection->has_sources ? binary_source_of(binary, start) : NULL);
}

static bool asked_for_patch(const struct coverage_entry *entry)
{
	char plain[PLAIN_NAME_BYTES];
	struct pattern pattern;

	pattern_parse(span_of(entry->pattern ?: "*"), plain, sizeof(plain), &pattern);
	return pattern_asks_for_patch(&pattern, entry->object->path, entry->object->is_executable);
}

/* As name_alone(), in the form in which a user would type it. */
static char *pattern_of(const char *symbol)
{
	AUTO_FREE char *name = name_alone(symbol);
	struct span rest = span_of(name);

	if (span_take_suffix(&rest, "operator" PLAIN_NAME_CONVERSION))
		return demangle(symbol);
	/* Without parentheses, these signs are a wildcard and a separator. */
	if (span_take_suffix(&rest, "operator*") || span_take_suffix(&rest, "operator,"))
		words_append(&name, "()");
	return TAKE(name);
}

/* Advises `name@object`, which asks for patching, unless the pattern already did. */
static void add_advice(char **sentence, const struct coverage_entry *entry)
{
	if (!entry->object || asked_for_patch(entry))
		return;

	AUTO_FREE char *name = pattern_of(entry->symbol);

	words_append(sentence, "; select '%s@%s' to patch its code", name, entry->object->name);
}

static char *suggest(const struct pattern *pattern, const struct finding *nearest)
{
	bool has_other_types = pattern->has_details &&
			       pattern_matches(pattern, nearest->symbol, NULL) &&
			       !signature_matches(pattern, nearest->symbol);
	/* Any overload may happen to be the nearest, and its signature would select no other. */
	AUTO_FREE char *name =
		has_other_types ? demangle(nearest->symbol) : pattern_of(nearest->symbol);

	if (has_other_types)
		return memory_format(
			"its name alone does, so write types as a report does, as in '%s'", name);
	/* The very name may stand in glibc, or in another object than the pattern's. */
	if (nearest->status == FINDING_NEAREST && !nearest->distance && nearest->object)
		return memory_format("did you mean '%s@%s'?", name, nearest->object->name);
	return memory_format("did you mean '%s'?", name);
}

char *coverage_explain_stripped(const struct object *object)
{
	return memory_format(
		"%s is stripped, so only its exports have names; %s", object->name,
		registry_binary(object) && binary_file_has_mini_debug_info(object->path)
			? "tscprof reads its MiniDebugInfo if the program starts with it, or a pattern names it by its path"
			: "install its debug file, or use an unstripped build, or select by an address that `tscprof --native` shows");
}

/* Returns NULL if none of the objects that the pattern may mean is stripped. */
static char *explain_stripping(const struct coverage_pattern *pattern)
{
	const struct finding *first =
		pattern->searched && is_stripped(pattern->searched) ? pattern->searched : NULL;
	struct word_list others = { 0 };

	ARRAY_EACH(library, &pattern->libraries) {
		if (is_stripped(*library) && first)
			word_list_add(&others, "%s", (*library)->object->name);
		else if (is_stripped(*library))
			first = *library;
	}

	char *sentence = first ? coverage_explain_stripped(first->object) : NULL;
	AUTO_FREE char *names = word_list_take(&others);

	if (*names)
		words_append(&sentence, "; also stripped: %s", names);
	return sentence;
}

static void add_if_without_lines(struct word_list *names, const struct finding *searched)
{
	struct binary *binary = searched && !path_is_system(searched->object->path)
					? registry_binary(searched->object)
					: NULL;

	if (binary && !binary_has_debug_info(binary))
		word_list_add(names, "%s", searched->object->name);
}

static char *explain_unknown_inlining(const struct coverage_pattern *pattern)
{
	struct word_list objects = { 0 };

	add_if_without_lines(&objects, pattern->searched);
	ARRAY_EACH(library, &pattern->libraries)
		add_if_without_lines(&objects, *library);

	AUTO_FREE char *names = word_list_take(&objects);

	return *names ? memory_format(
				"one that was inlined everywhere is only known in a build with -g, and there is no debug information for %s",
				names)
		      : NULL;
}

/* For a pattern that does not go by a name alone. */
static char *explain_place(const struct pattern *pattern, bool was_looked_up)
{
	if (pattern->is_source)
		return memory_copy_string(
			was_looked_up
				? "a source file selects no function that was inlined everywhere, and is looked for only in the debug information of the program and the libraries that it starts with"
				: "only the tscprof command can select by source file");
	if (pattern->address)
		return memory_format("no function with unwind information lies at that address%s",
				     pattern->library ? " in any object of that name"
						      : " in the executable; add @library");
	return NULL;
}

char *coverage_explain_pattern(const struct coverage_pattern *absent)
{
	if (absent->is_excluded)
		return memory_copy_string("an exclusion leaves out the function of that name");

	size_t capacity = PATTERN_PLAIN_BYTES(strlen(absent->text));
	AUTO_FREE char *plain = memory_zeroed(capacity, 1);
	struct pattern pattern;

	pattern_parse(span_of(absent->text), plain, capacity, &pattern);

	return absent->nearest ? suggest(&pattern, absent->nearest)
			       : explain_place(&pattern, absent->was_looked_up);
}

static char *explain_absence(const struct coverage_pattern *absent)
{
	AUTO_FREE char *suggestion = coverage_explain_pattern(absent);

	if (absent->is_excluded)
		return TAKE(suggestion);

	AUTO_FREE char *stripped = explain_stripping(absent);

	if (suggestion && stripped)
		return memory_format("%s%s Also, %s", suggestion,
				     suggestion[strlen(suggestion) - 1] == '?' ? "" : ".",
				     stripped);
	return TAKE(suggestion) ?: TAKE(stripped) ?: explain_unknown_inlining(absent);
}

char *coverage_explain(const struct coverage_entry *entry)
{
	const struct obstacle *obstacle = obstacle_of(entry);

	if (entry->absent)
		return explain_absence(entry->absent);
	if (!obstacle)
		return entry->region
			       ? memory_format("its inlined calls are timed by its region '%s'",
					       entry->region)
			       : NULL;

	char *sentence = memory_copy_string(obstacle->reason);
	const char *separator = ":";

	ARRAY_EACH(finding, &entry->details) {
		AUTO_FREE char *detail = (*finding)->status == obstacle->status
						 ? demangle((*finding)->detail)
						 : NULL;

		if (detail) {
			words_append(&sentence, "%s %s", separator, detail);
			separator = ",";
		}
	}
	/* A detail of this obstacle means that patching has been tried. */
	if (obstacle->yields_to_patching &&
	    (obstacle->status != FINDING_INTERNAL_MISSED || *separator == ':'))
		add_advice(&sentence, entry);
	return sentence;
}
