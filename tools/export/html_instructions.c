/* The page's section with the sampled instructions of each function. */
#include "annotate/view/listing_cells.h"
#include "annotate/view/listing_view.h"
#include "export/html_page.h"

/* Keeps the page small enough for a browser. The hottest functions come first. */
#define MAX_INSTRUCTIONS 100000

struct timed_body {
	const struct function *function;
	struct body body;
};

typedef ARRAY(struct timed_body) timed_body_array;

static int compare_bodies(const void *left, const void *right)
{
	return COMPARE(((const struct timed_body *)right)->body.weight,
		       ((const struct timed_body *)left)->body.weight);
}

static void find_bodies(const struct profile *profile, struct sample_set *set,
			timed_body_array *bodies)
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
		ARRAY_ADD(bodies, (struct timed_body){ definition->function, body });
	}
	ARRAY_SORT(bodies, compare_bodies);
}

/* The page shows durations in its own unit, which the sampler's clock need not have. */
static bool shows(const struct sample_set *set, enum listing_field field)
{
	return field != FIELD_FIRST_MEASURE + MEASURE_CPU_NS &&
	       listing_shows(&(struct listing){ .set = set, .has_source = true },
			     LISTING_FOR_PEOPLE, field);
}

static void add_row(struct html_page *page, const struct sample_set *set,
		    const struct listing_cells *cells)
{
	struct datum data[FIELD_COUNT];
	size_t count = 0;

	for (int field = 0; field < FIELD_COUNT; field++)
		if (shows(set, field))
			data[count++] = cells->data[field];
	html_section_row(page, data);
}

static void add_listing(struct html_page *page, const struct function *function,
			const struct listing *listing)
{
	AUTO_FREE char *remark = listing_summary(listing);
	AUTO_FREE char *caveats = listing_caveats(listing, 1);
	AUTO_CELLS struct listing_cells cells = { 0 };

	words_append(&remark, ". %s", caveats);
	html_section_function(page, function, remark);
	for (size_t i = 0; i < listing->blocks.count; i++) {
		const struct block *block = &listing->blocks.items[i];

		listing_cells_of_block(&cells, listing, LISTING_FOR_PEOPLE, i);
		add_row(page, listing->set, &cells);
		for (size_t at = block->first; at < block->end; at++) {
			listing_cells_of_instruction(&cells, listing, LISTING_FOR_PEOPLE, at);
			add_row(page, listing->set, &cells);
		}
	}
}

static void add_listings(struct html_page *page, struct sample_set *set)
{
	AUTO_ARRAY timed_body_array bodies = { 0 };
	AUTO_MAP struct map added = { 0 };
	size_t instructions = 0;

	find_bodies(page->profile, set, &bodies);
	ARRAY_EACH(timed, &bodies) {
		if (map_get(&added, timed->function->number))
			continue;
		if (instructions > MAX_INSTRUCTIONS) {
			profile_warn(
				page->profile,
				"only the hottest %s show their instructions; `tscreport annotate` shows any",
				words_count(added.table.count, "function").text);
			return;
		}

		AUTO_LISTING struct listing listing;
		AUTO_ERROR struct error *error = listing_init(&listing, set, &timed->body);

		if (error)
			profile_warn(page->profile, "%s", error->message);
		else
			add_listing(page, timed->function, &listing);
		map_set(&added, timed->function->number, true);
		instructions += listing.instructions.count;
	}
}

static void add_section(struct html_page *page, struct sample_set *set)
{
	struct column columns[FIELD_COUNT];
	size_t count = 0;

	for (int field = 0; field < FIELD_COUNT; field++)
		if (shows(set, field))
			columns[count++] = listing_columns[field];
	html_section_begin(page, "Instructions", columns, count);
	add_listings(page, set);
	html_section_end(page);
	sample_set_warn_of_unread(set);
	ARRAY_EACH(warning, &set->warnings)
		profile_warn(page->profile, "%s", *warning);
}

struct error *html_add_instructions(struct html_page *page)
{
	AUTO_SAMPLE_SET struct sample_set set = { 0 };

	ARRAY_EACH(run, &page->profile->runs) {
		AUTO_ERROR struct error *error =
			trace_was_sampled(run->path) ? sample_set_add(&set, run->path) : NULL;

		if (error) {
			profile_warn(page->profile, "no instructions are shown: %s",
				     error->message);
			return NULL;
		}
	}
	/* Light samples are too few to say much of single instructions. */
	if (!set.event_count || set.is_light)
		return NULL;
	if (window_is_set(&page->profile->options.window))
		profile_warn(page->profile,
			     "no instructions are shown, as their samples have no times");
	else
		add_section(page, &set);
	return NULL;
}
