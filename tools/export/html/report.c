/*
 * The report as a web page. Cycles cannot always be turned into time afterwards: ranks run at
 * different rates, and cycles may have been counted. So the traces are read once for each unit.
 */
#include "base/now.h"
#include "export/html/samples.h"
#include "export/html/sheets.h"
#include "views/calls/overdue_lines.h"
#include "views/report/summary.h"

/* From here on, the run that was seen may differ from one without the profiler. */
#define NOTABLE_SLOWDOWN_PERCENT 50

/* The items are our own words, so only a separator looks like one. */
static void add_items(struct page *page, const char *key, const char *items)
{
	page_open_section(page, key);
	while (*items) {
		const char *end = strstr(items, SUMMARY_SEPARATOR) ?: strchr(items, '\0');

		if (end > items)
			document_line(&page->document, "%.*s", (int)(end - items), items);
		items = *end ? end + strlen(SUMMARY_SEPARATOR) : end;
	}
	page_close_section(page);
}

static void add_summary(struct page *page, struct profile *profile)
{
	struct document *document = &page->document;
	AUTO_FREE char *command = summary_command(profile);
	AUTO_FREE char *run_line = summary_run_line(profile);
	AUTO_FREE char *clock_line = summary_clock_line(profile);
	struct words slowdown = summary_slowdown(profile);

	page_begin_chunk(page, "%s", unit_names[profile->unit]);
	document_field(document, "title", datum_text(command));
	document_field(document, "cpu", datum_text(profile->runs.items[0].cpu));
	document_field(document, "start_seconds",
		       datum_count(profile->start_realtime_ns / NS_PER_SECOND));
	document_field(document, "slowdown", datum_text(slowdown.text));
	document_field(
		document, "slowdown_is_notable",
		datum_boolean(summary_slowdown_percent(profile) >= NOTABLE_SLOWDOWN_PERCENT));
	document_field(document, "is_raw", datum_boolean(profile->options.is_raw));
	add_items(page, "facts", run_line + strlen(command));
	add_items(page, "method", clock_line);
	page_open_section(page, "alarms");
	overdue_print(profile, document);
	page_close_section(page);
	page_add_lines(page, "warnings", &profile->warnings);
	page_end_chunk(page, CHUNK_FIRST_SEEN);
}

static bool has_warning(const struct profile *profile, const char *warning)
{
	return profile && names_find((const char *const *)profile->warnings.items,
				     profile->warnings.count, warning) >= 0;
}

/*
 * Only the other profiles have looked for the binaries, and at the values. What they say of rows is
 * untrue of the table of functions, so each warning names its tables.
 */
static void take_warnings(const struct reading *reading, enum aspect aspect)
{
	ARRAY_EACH(warning, &reading->profiles[aspect]->warnings) {
		bool is_known = false;

		for (enum aspect earlier = ASPECT_FUNCTIONS; earlier < aspect; earlier++)
			is_known |= has_warning(reading->profiles[earlier], *warning);
		if (!is_known)
			profile_warn(reading_main(reading), "in the tables of %s: %s",
				     aspect_names[aspect], *warning);
	}
}

static struct error *add_unit(struct page *page, const struct reading *reading,
			      const string_array *sample_warnings)
{
	struct profile *profile = reading_main(reading);

	page->document.unit = profile->unit;

	struct error *error = sheets_add(page, reading);

	if (error)
		return error;
	for (enum aspect aspect = ASPECT_SITES; aspect < ASPECT_COUNT; aspect++)
		if (reading->profiles[aspect])
			take_warnings(reading, aspect);
	ARRAY_EACH(warning, sample_warnings)
		if (!has_warning(profile, *warning))
			profile_warn(profile, "%s", *warning);
	add_summary(page, profile);
	return NULL;
}

static struct error *add_other_unit(struct page *page, const struct export_job *job, enum unit unit,
				    const string_array *sample_warnings)
{
	AUTO_READING struct reading reading = { 0 };
	struct error *error = reading_load(&reading, job, unit);

	/* A trace that cannot give a unit is read in another. */
	if (error || reading_main(&reading)->unit != unit)
		return error;
	return add_unit(page, &reading, sample_warnings);
}

static struct error *write_html(struct export_job *job)
{
	AUTO_STRINGS string_array sample_warnings = { 0 };
	struct reading reading = { 0 };
	struct error *error = reading_load(&reading, job, job->options.unit);
	struct page page;

	if (error) {
		reading_deinit(&reading);
		return error;
	}

	struct profile *profile = reading_main(&reading);
	const enum unit first = profile->unit;

	page_begin(&page, job->stream, "report", first);
	samples_add(&page, profile, &sample_warnings);
	error = add_unit(&page, &reading, &sample_warnings);
	ARRAY_EACH(warning, &profile->warnings)
		ARRAY_ADD(&job->warnings, TAKE(*warning));
	reading_deinit(&reading);
	for (enum unit unit = UNIT_CYCLES; unit <= UNIT_NS && !error; unit++)
		if (unit != first)
			error = add_other_unit(&page, job, unit, &sample_warnings);
	page_end(&page);
	return error;
}

const struct exporter exporter_html = {
	.name = "html",
	.file_names = "*.htm?(l)?(.gz)",
	.takes_by = true,
	.write = write_html,
};
