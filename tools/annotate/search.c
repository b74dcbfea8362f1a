#include "annotate/search.h"
#include "annotate/decoder.h"
#include "profile/selection.h"
#include "shared/text/text.h"
#include "symbols/demangle.h"

struct search {
	struct sample_set *set;
	const char *wanted;
	char *name; /* without @library */
	struct selection selection;
	body_array *bodies;
	bool has_exact;
	bool has_indirect;
};

/* A pattern ignores the suffixes of clones, so a name that has one picks among its matches. */
static bool is_close_enough(struct search *search, const char *symbol)
{
	AUTO_FREE char *printed = demangle(symbol);
	bool is_exact = !strcmp(symbol, search->name) || !strcmp(printed, search->name);

	if (is_exact && !search->has_exact)
		search->bodies->count = 0;
	search->has_exact |= is_exact;
	return is_exact || !search->has_exact;
}

static void add_body(struct search *search, struct sampled_file *file, uint64_t start,
		     const char *asked_as)
{
	struct body body;

	if (!body_at(file, start, &body) || body.code.start != start)
		return;
	body.asked_as = asked_as;
	ARRAY_ADD(search->bodies, body);
}

/* A resolver may choose any function whose address it takes. The samples tell which ran. */
static void add_choices(struct search *search, struct sampled_file *file,
			const struct code_symbol *resolver)
{
	AUTO_ARRAY decoded_array code = { 0 };

	error_destroy(decode_range(file->binary, search->set->machine, resolver->start,
				   resolver->end, &code));
	ARRAY_EACH(instruction, &code) {
		struct body choice;

		if (body_at(file, instruction->reference, &choice) && choice.weight > 0)
			add_body(search, file, instruction->reference, resolver->name);
	}
}

static bool matches(struct search *search, const char *symbol, const struct sampled_file *file,
		    uint64_t start)
{
	const char *source =
		search->selection.has_sources ? binary_source_of(file->binary, start) : NULL;

	return selection_includes_code(&search->selection, symbol, symbol, file->path, 0, source) &&
	       is_close_enough(search, symbol);
}

/* A .cold part answers to its function's name as well as to its own. */
static const char *matching_name(struct search *search, const struct code_symbol *symbol,
				 const struct sampled_file *file)
{
	const char *whole = code_symbol_is_cold(symbol)
				    ? intern_string(&search->set->strings, symbol->name,
						    code_bytes_before_cold(symbol->name))
				    : NULL;

	if (whole && matches(search, whole, file, symbol->start))
		return whole;
	return matches(search, symbol->name, file, symbol->start) ? symbol->name : NULL;
}

static void search_file(struct search *search, struct sampled_file *file)
{
	uint64_t address = 0;
	const char *end = strncmp(search->name, "0x", 2)
				  ? NULL
				  : text_read_number(search->name + 2, 16, &address);
	struct body body;

	if (end && !*end && body_at(file, address, &body))
		ARRAY_ADD(search->bodies, body);
	ARRAY_EACH(symbol, binary_symbols(file->binary)) {
		const char *name = matching_name(search, symbol, file);

		if (!name)
			continue;
		search->has_indirect |= symbol->is_indirect;
		if (symbol->is_indirect)
			add_choices(search, file, symbol);
		else
			add_body(search, file, symbol->start, name);
	}
}

static void search_everywhere(struct search *search)
{
	const struct pattern_list *list = &search->selection.list;

	INTERN_EACH(struct sampled_file, file, &search->set->files)
		if ((list->count != 1 || list->patterns->is_source ||
		     pattern_matches_object(list->patterns, file->path)) &&
		    sampled_file_open(search->set, file))
			search_file(search, file);
	/* The run itself saw where each timed name led. */
	INTERN_EACH(const struct timed_function, timed, &search->set->timed)
		if (timed->file->binary &&
		    matches(search, timed->symbol, timed->file, timed->address))
			add_body(search, timed->file, timed->address, timed->symbol);
}

static const char *nearest_name(const struct search *search)
{
	const struct pattern_list *list = &search->selection.list;
	uint32_t least = PATTERN_FAR;
	const char *nearest = NULL;

	INTERN_EACH(const struct sampled_file, file, &search->set->files) {
		if (!file->binary || list->count != 1 || list->patterns->is_glob)
			continue;
		ARRAY_EACH(symbol, binary_symbols(file->binary)) {
			uint32_t distance = pattern_distance(list->patterns, symbol->name);

			if (distance < least) {
				least = distance;
				nearest = symbol->name;
			}
		}
	}
	return nearest;
}

static struct error *explain_absence(const struct search *search)
{
	AUTO_FREE char *unread = sample_set_describe_unread(search->set);

	if (unread)
		return error_create("no file that can be read has samples of '%s': %s",
				    search->wanted, unread);
	if (search->has_indirect)
		return error_create("no sample fell in any code that '%s' resolves to",
				    search->wanted);

	const char *nearest = nearest_name(search);
	AUTO_FREE char *hint = nearest ? demangle(nearest) : NULL;

	if (hint)
		return error_create("no sampled file has a function '%s'; did you mean '%s'?",
				    search->wanted, hint);
	return error_create(
		"no sampled file has a function '%s'; it may be inlined or stripped, and `tscreport annotate` lists those with samples",
		search->wanted);
}

/* A match without samples does not count if the function that ran may be another of that name. */
static bool is_found(const struct search *search)
{
	AUTO_FREE char *unread = sample_set_describe_unread(search->set);

	return search->bodies->count &&
	       (search->bodies->items[0].weight > 0 || (!unread && !search->has_indirect));
}

static int compare_bodies(const void *left_body, const void *right_body)
{
	const struct body *left = left_body;
	const struct body *right = right_body;

	return COMPARE(right->weight, left->weight) ?: strcmp(left->file->path, right->file->path) ?:
	       COMPARE(left->code.start, right->code.start);
}

struct error *search_bodies(struct sample_set *set, const char *wanted, body_array *bodies)
{
	AUTO_FREE char *name = memory_copy_prefix(wanted, strcspn(wanted, "@"));
	struct search search = { .set = set, .wanted = wanted, .name = name, .bodies = bodies };

	selection_add(&search.selection, wanted);
	if (search.selection.list.selects)
		search_everywhere(&search);
	ARRAY_SORT(bodies, compare_bodies);

	struct error *error = is_found(&search) ? NULL : explain_absence(&search);

	selection_deinit(&search.selection);
	return error;
}
