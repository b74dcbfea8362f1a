#include "tscprof/resolve_values.h"
#include "base/map.h"
#include "base/words.h"
#include "profile/selection.h"
#include "shared/select/prototypes.h"
#include "shared/select/system_path.h"
#include "shared/select/value_plan.h"
#include "symbols/demangle.h"
#include "symbols/named_value.h"
#include "tscprof/commands.h"
#include "tscprof/loaded_files.h"
#include <inttypes.h>

/* The preload goes through the whole list for each function that it wraps. */
#define MAX_MEMBERS 4096

/* One item of the list. */
struct search {
	struct value_item item;
	char *pattern;
	struct selection selection; /* empty if there is nothing to look up */
	struct map seen;	    /* by key, since a function may be in two symbol tables */
	char *members;
	char *first_fault;
	size_t function_count;
	size_t faults;
	size_t left_as_typed; /* for lack of members, though it has no names */
};

struct searches {
	ARRAY(struct search) all;
	size_t member_count;
};

/*
 * Without its type, a result that is floating-point would be read from the wrong register. And the
 * optimiser may have dropped a result, or moved an argument.
 */
static bool needs_lookup(const struct value_item *item)
{
	struct value_recipe recipe = item->recipe;
	AUTO_FREE char *name = memory_copy_prefix(item->pattern.at, span_bytes(item->pattern));
	const bool is_plain_result = span_equals_any_case(item->label, span_of("ret")) &&
				     span_is_empty(item->type) && item->label.end == item->text.end;

	return item->has_names || ((is_plain_result || value_item_is_by_position(item)) &&
				   !prototype_apply(name, &recipe));
}

bool resolve_values_is_needed(const char *list)
{
	struct span rest = span_of(list);

	for (struct value_item item; value_spec_take(&rest, &item);)
		if (needs_lookup(&item))
			return true;
	return false;
}

static struct error *add_member(struct searches *searches, struct search *search,
				const struct code_symbol *symbol, const char *expression)
{
	AUTO_FREE char *text = memory_format(
		PATTERN_MEMBER "%" PRIx64 ":%.*s=%s", value_member_key(symbol->name, symbol->start),
		(int)span_bytes(search->item.label), search->item.label.at, expression);
	struct span rest = span_of(text);
	struct value_item member;

	value_spec_take(&rest, &member);
	if (member.fault)
		return error_create("has it out of reach: %s", member.fault);
	if (searches->member_count == MAX_MEMBERS)
		return error_create("comes after the %s values that can be looked up",
				    words_number(MAX_MEMBERS).text);
	searches->member_count++;
	words_append(&search->members, "%s,", text);
	return NULL;
}

/* Returns why the function's value is not recorded. */
static struct error *search_function(struct searches *searches, struct search *search,
				     struct binary *binary, const char *path,
				     const struct code_symbol *symbol)
{
	const struct value_subject subject = { .symbol = symbol->name,
					       .object_path = path,
					       .is_glibc = path_is_glibc(path),
					       .is_patched = true };
	const char *obstacle = value_plan_obstacle(&search->item, &subject);

	if (obstacle)
		return error_create("%s", obstacle);

	AUTO_FREE char *expression = NULL;
	struct error *error = named_value_resolve(binary, symbol, &search->item, &expression);

	if (search->item.has_names)
		return error ?: add_member(searches, search, symbol, expression);
	if (error || expression) {
		AUTO_ERROR struct error *excess =
			add_member(searches, search, symbol, error ? VALUE_ABSENT : expression);

		search->left_as_typed += excess != NULL;
		if (excess)
			error_destroy(TAKE(error));
	}
	return error;
}

/* gcc's second name for an exported function looks like a clone's. */
static bool is_local_alias(const struct code_symbol *symbol)
{
	return strstr(symbol->name, ".localalias");
}

static void search_binary(struct searches *searches, struct search *search, struct binary *binary,
			  const char *path)
{
	ARRAY_EACH(symbol, binary_symbols(binary)) {
		if (!selection_includes_code(&search->selection, symbol->name, "", path,
					     symbol->start, NULL) ||
		    code_symbol_is_cold(symbol) || is_local_alias(symbol))
			continue;

		const uint64_t key = value_member_key(symbol->name, symbol->start);

		if (map_get(&search->seen, key))
			continue;
		map_set(&search->seen, key, true);

		AUTO_ERROR struct error *error =
			search_function(searches, search, binary, path, symbol);

		search->function_count++;
		if (error && !search->faults++) {
			AUTO_FREE char *name = demangle(symbol->name);

			search->first_fault =
				memory_format("%s in %s %s", name, basename(path), error->message);
		}
	}
}

static void search_files(struct searches *searches, const string_array *paths)
{
	ARRAY_EACH(path, paths) {
		struct binary *binary = binary_open(*path, NULL, &(enum binary_state){ 0 });

		ARRAY_EACH(search, &searches->all)
			if (binary && search->pattern)
				search_binary(searches, search, binary, *path);
		binary_close(binary);
	}
}

static void say_faults(const struct search *search)
{
	const struct span text = search->item.text;

	if (search->left_as_typed)
		launcher_say(
			"%.*s is a bare register in %s, since only %s values can be looked up; narrow the pattern",
			(int)span_bytes(text), text.at,
			words_count(search->left_as_typed, "function").text,
			words_number(MAX_MEMBERS).text);
	if (search->faults > 1)
		launcher_say("%.*s is not recorded in %s: %s", (int)span_bytes(text), text.at,
			     words_count(search->faults, "function").text, search->first_fault);
	else if (search->faults)
		launcher_say("%.*s is not recorded%s: %s", (int)span_bytes(text), text.at,
			     search->function_count > 1 ? " in 1 function" : "",
			     search->first_fault);
	else if (!search->function_count && search->item.has_names)
		launcher_say(
			"%.*s is not recorded: neither the program nor its libraries define %s; for a plugin or a child program, write FUNCTION@./PATH",
			(int)span_bytes(text), text.at, search->pattern);
}

static void search_deinit(struct search *search)
{
	selection_deinit(&search->selection);
	map_deinit(&search->seen);
	free(search->pattern);
	free(search->members);
	free(search->first_fault);
}

void resolve_values(const char *list, const string_array *loaded_paths, FILE *out)
{
	struct searches searches = { 0 };
	struct span rest = span_of(list);
	AUTO_STRINGS string_array paths = { 0 };

	ARRAY_EACH(path, loaded_paths)
		ARRAY_ADD(&paths, memory_copy_string(*path));
	for (struct value_item item; value_spec_take(&rest, &item);) {
		struct search *search = ARRAY_ADD(&searches.all, (struct search){ .item = item });

		if (!needs_lookup(&item))
			continue;
		search->pattern = memory_copy_prefix(item.pattern.at, span_bytes(item.pattern));
		selection_add(&search->selection, search->pattern);
		loaded_files_find((struct file_owners){ 0 }, &search->selection.list, &paths);
	}
	search_files(&searches, &paths);
	ARRAY_EACH(search, &searches.all) {
		fprintf(out, "%s%s%.*s", search == searches.all.items ? "" : ",",
			search->members ?: "", (int)span_bytes(search->item.text),
			search->item.text.at);
		say_faults(search);
		search_deinit(search);
	}
	ARRAY_FREE(&searches.all);
}
