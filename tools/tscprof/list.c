#include "tscprof/list.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/words.h"
#include "options/request.h"
#include "shared/select/system_path.h"
#include "shared/select/value_spec.h"
#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "tscprof/loaded_files.h"

static const struct column columns[] = {
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	COLUMN("object", "OBJECT", STYLE_TEXT, 0),
	COLUMN("reach", "CALLS SEEN", STYLE_TEXT, 1),
	COLUMN("pattern", "PATTERN", STYLE_TEXT, 2),
};

/* Clones and the variants of a constructor are one function, as in a report. */
struct listed {
	const char *name;
	const char *path;

	const struct pattern *pattern; /* NULL for the default selection */
	bool is_patched;
};

struct listing {
	struct selection selection;
	struct intern_table strings;
	struct intern_table functions;
	struct map unbound; /* imported names for which no definition has been met yet */
	struct map used;    /* patterns */
	string_array warnings;
};

static const char *keep(struct listing *listing, const char *string)
{
	return intern_string(&listing->strings, string, SIZE_MAX);
}

static void add(struct listing *listing, const char *symbol, const char *path,
		const struct pattern *pattern, bool is_patched)
{
	AUTO_FREE char *name = demangle(symbol);
	struct listed identity = { .name = keep(listing, name), .path = path };
	struct listed *listed = INTERN(&listing->functions, &identity, pattern, NULL);

	if (!listed->pattern || is_patched > listed->is_patched)
		listed->pattern = pattern;
	listed->is_patched |= is_patched;
	if (pattern)
		map_set(&listing->used, (uintptr_t)pattern, true);
}

struct file {
	const char *path;
	struct binary *binary;
	bool is_executable;
};

static bool is_excluded(const struct pattern_list *list, const struct file *file,
			const struct code_symbol *symbol)
{
	for (const struct pattern *at = list->patterns; at < list->patterns + list->count; at++)
		if (at->excludes && at->is_source &&
		    selection_matches_source(at, symbol->name,
					     binary_source_of(file->binary, symbol->start)))
			return true;
	return pattern_list_excludes(list, symbol->name, file->path);
}

/* An address excludes only a patch, since GOT slots go by name. */
static bool may_patch(const struct pattern_list *list, const struct file *file, uint64_t address)
{
	return !pattern_list_excludes_address(list, address, file->path);
}

static void consider(struct listing *listing, const struct file *file,
		     const struct code_symbol *symbol, bool is_imported)
{
	const struct pattern_list *list = &listing->selection.list;

	if (code_symbol_is_cold(symbol) || is_excluded(list, file, symbol))
		return;
	if (!list->selects && is_imported && !pattern_is_start_up_plumbing(symbol->name))
		add(listing, symbol->name, file->path, NULL, false);
	for (const struct pattern *match = NULL;
	     (match = pattern_list_next_match(list, match, symbol->name, file->path));) {
		bool is_patched = pattern_asks_for_patch(match, file->path, file->is_executable) &&
				  !symbol->is_indirect && may_patch(list, file, symbol->start);

		if (is_patched || is_imported)
			add(listing, symbol->name, file->path, match, is_patched);
	}
}

/* These two kinds of pattern do not go by a function's name alone. */
static void consider_place(struct listing *listing, const struct file *file,
			   const struct pattern *pattern)
{
	const struct pattern_list *list = &listing->selection.list;
	struct code_symbol function;

	if (pattern->address && pattern_matches_object(pattern, file->path) &&
	    pattern_asks_for_patch(pattern, file->path, file->is_executable) &&
	    binary_function_at(file->binary, pattern->address, &function) &&
	    may_patch(list, file, pattern->address) && may_patch(list, file, function.start) &&
	    !(function.name && pattern_list_excludes(list, function.name, file->path)))
		add(listing, function.name ?: pattern->plain, file->path, pattern, true);
	if (!pattern->is_source)
		return;
	ARRAY_EACH(symbol, binary_symbols(file->binary))
		if (selection_matches_source(pattern, symbol->name,
					     binary_source_of(file->binary, symbol->start)) &&
		    !code_symbol_is_cold(symbol) && !is_excluded(list, file, symbol) &&
		    may_patch(list, file, symbol->start))
			add(listing, symbol->name, file->path, pattern, true);
}

static void list_file(struct listing *listing, const struct file *file)
{
	const struct pattern_list *list = &listing->selection.list;
	bool wants_own_functions = false;

	ARRAY_EACH(symbol, binary_symbols(file->binary)) {
		uintptr_t key = symbol->is_exported ? (uintptr_t)keep(listing, symbol->name) : 0;
		bool is_imported = key && map_get(&listing->unbound, key);

		if (is_imported)
			map_set(&listing->unbound, key, false);
		consider(listing, file, symbol,
			 is_imported && (list->selects || !file->is_executable));
	}
	for (const struct pattern *at = list->patterns; at < list->patterns + list->count; at++) {
		if (at->excludes)
			continue;
		consider_place(listing, file, at);
		wants_own_functions |= at->is_everything &&
				       pattern_matches_object(at, file->path) &&
				       pattern_asks_for_patch(at, file->path, file->is_executable);
	}
	if (wants_own_functions && !binary_has_symbol_table(file->binary))
		ARRAY_ADD(&listing->warnings,
			  memory_format("%s is stripped, so only its exports have names",
					basename(file->path)));
	if (binary_debug_fault(file->binary))
		ARRAY_ADD(&listing->warnings, memory_format("%s %s", basename(file->path),
							    binary_debug_fault(file->binary)));
	else if (listing->selection.has_sources && !binary_has_debug_info(file->binary) &&
		 (file->is_executable || !path_is_system(file->path)))
		ARRAY_ADD(&listing->warnings,
			  memory_format(
				  "%s has no debug information, so no source file selects from it",
				  basename(file->path)));
}

static void add_imports(struct listing *listing, struct binary *binary)
{
	AUTO_ARRAY name_array imports = { 0 };

	binary_list_imports(binary, &imports);
	ARRAY_EACH(name, &imports)
		map_set(&listing->unbound, (uintptr_t)keep(listing, *name), true);
}

static void list_files(struct listing *listing, const string_array *paths)
{
	AUTO_ARRAY ARRAY(struct file) files = { 0 };

	ARRAY_EACH(path, paths) {
		struct file file = { *path, binary_open(*path, NULL, &(enum binary_state){ 0 }),
				     path == paths->items };

		if (file.binary)
			ARRAY_ADD(&files, file);
		else
			ARRAY_ADD(&listing->warnings,
				  memory_format(
					  "%s is not an ELF file, so what it runs is not listed",
					  *path));
		if (file.binary && (file.is_executable || listing->selection.list.selects))
			add_imports(listing, file.binary);
	}
	ARRAY_EACH(file, &files) {
		list_file(listing, file);
		binary_close(file->binary);
	}
}

static int compare_listed(const void *left_item, const void *right_item)
{
	const struct listed *left = *(struct listed *const *)left_item;
	const struct listed *right = *(struct listed *const *)right_item;

	return strcmp(basename(left->path), basename(right->path))
		       ?: strcmp(left->name, right->name);
}

static char *text_of(const struct pattern *pattern)
{
	return memory_copy_prefix(pattern->text, pattern->text_bytes);
}

static struct error *print(struct listing *listing)
{
	const struct pattern_list *list = &listing->selection.list;
	struct document document;

	for (const struct pattern *at = list->patterns; at < list->patterns + list->count; at++)
		if (!at->excludes && !map_get(&listing->used, (uintptr_t)at))
			ARRAY_ADD(
				&listing->warnings,
				memory_format(
					"'%.*s' selects no function of the program or of the libraries that it starts with",
					(int)at->text_bytes, at->text));
	ARRAY_SORT(&listing->functions.items, compare_listed);
	document_begin(&document, request.format, stdout, request.profile.unit);
	document_begin_table(&document, TABLE("functions", columns));
	INTERN_EACH(const struct listed, listed, &listing->functions) {
		AUTO_FREE char *pattern = listed->pattern ? text_of(listed->pattern) : NULL;

		document_row(&document,
			     (struct datum[COUNT_OF(columns)]){
				     datum_text(listed->name),
				     datum_text(basename(listed->path)),
				     datum_text(listed->is_patched ? "all" : "through the linker"),
				     datum_text(pattern),
			     });
	}
	document_end_table(&document);
	return document_end(&document, listing->warnings.items, listing->warnings.count);
}

struct error *list_selection(const char *program, const struct settings *settings)
{
	struct listing listing = { 0 };
	AUTO_STRINGS string_array paths = { 0 };
	AUTO_FREE char *with_values = memory_zeroed(strlen(settings->args) + 1, 1);

	if (!request.may_fetch)
		binary_forbid_fetching();
	if (settings->all)
		selection_add(&listing.selection, PATTERN_ALL);
	selection_add(&listing.selection, settings->symbols);
	selection_add(&listing.selection, settings->stacks);
	value_spec_patterns(settings->args, with_values);
	if (listing.selection.list.selects || value_spec_has_names(settings->args))
		selection_add(&listing.selection, with_values);
	loaded_files_find((struct file_owners){ .program = program }, &listing.selection.list,
			  &paths);
	list_files(&listing, &paths);

	struct error *error = print(&listing);

	selection_deinit(&listing.selection);
	intern_deinit(&listing.strings);
	intern_deinit(&listing.functions);
	map_deinit(&listing.unbound);
	map_deinit(&listing.used);
	strings_free(&listing.warnings);
	return error;
}
