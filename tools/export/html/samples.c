#include "export/html/samples.h"
#include "annotate/view/hot_view.h"
#include "annotate/view/listing_cells.h"
#include "annotate/view/listing_view.h"
#include "export/html/scope.h"
#include "load/load.h"

/* These keep the page small enough for a browser. The hottest functions come first. */
#define MOST_INSTRUCTIONS 100000
#define MOST_HOT_FUNCTIONS 200
/* The binaries are read anew for each. */
#define MOST_RUNS_APART 64

/* Some code, under the name that the page selects it by. */
struct named_body {
	const char *name;
	struct body body;
};

typedef ARRAY(struct named_body) named_body_array;

static int compare_bodies(const void *left, const void *right)
{
	return COMPARE(((const struct named_body *)right)->body.weight,
		       ((const struct named_body *)left)->body.weight);
}

static void find_timed_bodies(const struct profile *profile, struct sample_set *set,
			      named_body_array *bodies)
{
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions) {
		const struct object *object = definition->object;
		struct sampled_file *file =
			object ? sample_set_file(set, object->path, &object->identity) : NULL;
		struct body body;

		if (!definition->is_selected || definition->function->is_region || !file ||
		    !sampled_file_open(set, file) || !body_at(file, definition->address, &body) ||
		    body.weight <= 0)
			continue;
		body.asked_as = definition->symbol;
		ARRAY_ADD(bodies, (struct named_body){ definition->function->name, body });
	}
}

/* The page shows durations in its own unit, which the sampler's clock need not have. */
static bool shows(const struct listing *listing, enum listing_field field)
{
	return field != FIELD_FIRST_MEASURE + MEASURE_CPU_NS &&
	       listing_shows(listing, LISTING_FOR_PEOPLE, field);
}

static void add_row(struct document *document, const struct listing *listing,
		    const struct listing_cells *cells)
{
	struct datum data[FIELD_COUNT];
	size_t count = 0;

	for (int field = 0; field < FIELD_COUNT; field++)
		if (shows(listing, field))
			data[count++] = cells->data[field];
	document_row(document, data);
}

static void add_listing(struct document *document, const struct listing *listing)
{
	AUTO_FREE char *summary = listing_summary(listing);
	AUTO_FREE char *caveats = listing_caveats(listing, 1);
	AUTO_CELLS struct listing_cells cells = { 0 };
	struct column columns[FIELD_COUNT];
	size_t count = 0;

	for (int field = 0; field < FIELD_COUNT; field++)
		if (shows(listing, field))
			columns[count++] = listing_columns[field];
	document_begin_table(document, (struct table){ "instructions", columns, count, false });
	for (size_t i = 0; i < listing->blocks.count; i++) {
		const struct block *block = &listing->blocks.items[i];

		listing_cells_of_block(&cells, listing, LISTING_FOR_PEOPLE, i);
		add_row(document, listing, &cells);
		for (size_t at = block->first; at < block->end; at++) {
			listing_cells_of_instruction(&cells, listing, LISTING_FOR_PEOPLE, at);
			add_row(document, listing, &cells);
		}
	}
	document_end_table(document);
	document_line(document, "%s. %s", summary, caveats);
}

/* A section for each function, with its name as the key. */
static void add_listings(struct page *page, const struct profile *profile, struct sample_set *set,
			 size_t most_instructions)
{
	AUTO_ARRAY named_body_array bodies = { 0 };
	AUTO_MAP struct map added = { 0 };
	size_t instructions = 0;

	find_timed_bodies(profile, set, &bodies);
	ARRAY_SORT(&bodies, compare_bodies);
	ARRAY_EACH(named, &bodies) {
		if (map_get(&added, (uintptr_t)named->name))
			continue;
		if (instructions > most_instructions) {
			ARRAY_ADD(
				&set->warnings,
				memory_format(
					"only the hottest %s show their instructions; `tscreport annotate` shows any",
					words_count(added.table.count, "function").text));
			return;
		}

		AUTO_LISTING struct listing listing;
		AUTO_ERROR struct error *error = listing_init(&listing, set, &named->body);

		map_set(&added, (uintptr_t)named->name, true);
		if (error) {
			ARRAY_ADD(&set->warnings, memory_copy_string(error->message));
			continue;
		}
		page_open_section(page, named->name);
		add_listing(&page->document, &listing);
		page_close_section(page);
		instructions += listing.instructions.count;
	}
}

static bool was_sampled(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (trace_was_sampled(run->path))
			return true;
	return false;
}

static void add_scope(struct page *page, const struct profile *profile, const char *scope,
		      size_t most_instructions, string_array *warnings)
{
	const enum chunk_form form = strcmp(scope, "all") ? CHUNK_PACKED : CHUNK_FIRST_SEEN;
	const struct selection *selection = profile->options.selection;
	AUTO_HOT struct hot hot = { 0 };

	if (!was_sampled(profile))
		return;

	AUTO_ERROR struct error *error = window_is_set(&profile->options.window)
						 ? error_create("samples have no times")
						 : hot_init(&hot, profile, 0);

	if (error) {
		ARRAY_ADD(warnings, memory_format("no hot functions or instructions are shown: %s",
						  error->message));
		return;
	}
	page_begin_chunk(page, "samples/%s", scope);
	/* With -e, the page lists no other function. */
	if (!(selection && selection->text) && hot.samples)
		hot_print(&hot, MOST_HOT_FUNCTIONS, &page->document);
	page_end_chunk(page, form);
	/* Light samples are too few to say much of single instructions. */
	if (!hot.set.is_light) {
		page_begin_chunk(page, "instructions/%s", scope);
		add_listings(page, profile, &hot.set, most_instructions);
		page_end_chunk(page, form);
	}
	hot_warn_of_unread(&hot);
	ARRAY_EACH(warning, &hot.set.warnings)
		ARRAY_ADD(warnings, TAKE(*warning));
}

void samples_add(struct page *page, const struct profile *profile, string_array *warnings)
{
	const struct profile_options options = { .selection = profile->options.selection,
						 .is_quiet = true };
	const size_t runs = profile->runs.count;

	add_scope(page, profile, "all", MOST_INSTRUCTIONS, warnings);
	if (runs == 1 || runs > MOST_RUNS_APART || window_is_set(&profile->options.window))
		return;
	ARRAY_EACH(run, &profile->runs) {
		AUTO_PROFILE struct profile *alone = NULL;
		AUTO_ERROR struct error *error =
			trace_was_sampled(run->path) ? profile_load(&run->path, 1, &options, &alone)
						     : NULL;

		if (alone)
			add_scope(page, alone,
				  scope_key(&(struct scope){ .id.run = run->index + 1 }).text,
				  MOST_INSTRUCTIONS / runs, warnings);
		else if (error)
			ARRAY_ADD(warnings, memory_copy_string(error->message));
	}
}
