/* What is said of a listing as a whole. */
#include "annotate/view/listing_cells.h"
#include "annotate/view/listing_view.h"
#include "table/numbers.h"

static const char *const side_names[] = { "A", "B" };

static const char *const measure_words[MEASURE_COUNT] = {
	[MEASURE_CPU_NS] = "",
	[MEASURE_CLOCKTICKS] = " clockticks",
	[MEASURE_INSTRUCTIONS] = " instructions retired",
	[MEASURE_CPI] = " CPI",
	[MEASURE_RETIRING] = "% retiring",
	[MEASURE_BACK_END] = "% back-end bound",
	[MEASURE_FRONT_END] = "% front-end bound",
};

enum unit listing_unit(const struct sample_set *set)
{
	return measure_is_known(set, MEASURE_CPU_NS) ? UNIT_NS : UNIT_CYCLES;
}

static double share_percent(const struct listing *listing)
{
	return 100 * listing->samples.weights[0] / listing->set->total.weights[0];
}

char *listing_summary(const struct listing *listing)
{
	const struct sample_set *set = listing->set;
	AUTO_FREE char *code = code_name(&listing->body.code);
	struct datum data[MEASURE_COUNT];
	char *text = memory_copy_string(listing->name);

	if (strcmp(code, listing->name) != 0)
		words_append(&text, " (%s)", code);
	words_append(&text, " in %s · %s of %s of %s", basename(listing->body.file->path),
		     words_number(listing->samples.counts[0]).text,
		     words_count(set->total.counts[0], "sample").text, set->events[0]);
	if (!listing->samples.counts[0])
		return text;
	words_append(&text, " (%.1f%%)", share_percent(listing));
	measure_cells(set, &listing->samples, &set->total, true, data);
	for (int i = MEASURE_CPU_NS; i < MEASURE_COUNT; i++) {
		enum style style = listing_columns[FIELD_FIRST_MEASURE + i].style;

		if (data[i].kind != DATUM_NONE)
			words_append(&text, " · %s%s", number_styled(&data[i], style, UNIT_NS).text,
				     measure_words[i]);
	}
	return text;
}

char *listing_caveats(const struct listing *listings, size_t sides)
{
	char *text = memory_copy_string(
		"Sampling skids: a sample often lands a few instructions after its cause, so trust blocks and loops more than lines.");

	if (!measure_is_known(listings->set, MEASURE_CPI))
		words_append(&text, " No hardware counters could be sampled, so there is no CPI.");
	else
		words_append(&text, " %c marks a ratio of few samples.", MARK_UNRESOLVED);
	if (listings[0].is_patched || listings[sides - 1].is_patched)
		words_append(
			&text,
			" The function was also timed by patching: its first instructions ran from a copy, and their samples count under libtscprof.so.");
	return text;
}

static void put_field(struct document *document, const char *prefix, const char *key,
		      struct datum datum)
{
	AUTO_FREE char *prefixed = memory_format("%s%s", prefix, key);

	document_field(document, prefixed, datum);
}

static void put_fields(const struct listing *listing, const char *prefix, struct document *document)
{
	const struct sample_set *set = listing->set;
	struct datum data[MEASURE_COUNT];

	put_field(document, prefix, "function", datum_text(listing->name));
	put_field(document, prefix, "symbol", datum_text(listing->body.code.name));
	put_field(document, prefix, "object", datum_text(listing->body.file->path));
	put_field(document, prefix, "patched", datum_boolean(listing->is_patched));
	put_field(document, prefix, "event", datum_text(set->events[0]));
	put_field(document, prefix, "all_samples", datum_count(set->total.counts[0]));
	measure_cells(set, &listing->samples, &set->total, false, data);
	for (int i = 0; i < MEASURE_COUNT; i++)
		if (measure_is_known(set, i))
			put_field(document, prefix, listing_columns[FIELD_FIRST_MEASURE + i].key,
				  data[i]);
}

void listing_print_heading(const struct listing *listings, size_t sides, const char *const *traces,
			   struct document *document)
{
	for (size_t side = 0; side < sides; side++) {
		AUTO_FREE char *summary = listing_summary(&listings[side]);

		if (sides == 1)
			document_line(document, "%s", summary);
		else
			document_line(document, "%s is %s: %s", side_names[side > 0], traces[side],
				      summary);
		put_fields(&listings[side], listing_key_prefix(side, sides), document);
	}
}
