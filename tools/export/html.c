/* One self-contained page: the sources in page/, with the data as JSON between them. */
#include "base/now.h"
#include "export/html_page.h"
#include "load/load.h"
#include "views/report/summary.h"

/* Defines a string that holds the files, one after another. */
#define EMBED(name, files)                                               \
	extern const char(name)[] __attribute__((visibility("hidden"))); \
	__asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection\n")
#define FILE_OF_PAGE(name) ".incbin \"tools/export/page/" name "\"\n"

EMBED(page_markup, FILE_OF_PAGE("page.html"));
EMBED(page_style, FILE_OF_PAGE("page.css"));
EMBED(page_script, FILE_OF_PAGE("cells.js") FILE_OF_PAGE("table.js") FILE_OF_PAGE("detail.js")
			   FILE_OF_PAGE("flame.js") FILE_OF_PAGE("page.js"));

/* In the order of a function's pane. */
static struct error *(*const sections[])(struct html_page *page) = {
	html_add_sites,
	html_add_slowest,
	html_add_instructions,
};

static void put_summary(struct html_page *page)
{
	const struct profile *profile = page->profile;
	AUTO_FREE char *run_line = summary_run_line(profile);
	AUTO_FREE char *clock_line = summary_clock_line(profile);

	html_put(page, "run", datum_text(run_line));
	html_put(page, "clock", datum_text(clock_line));
	html_put(page, "cpu", datum_text(profile->runs.items[0].cpu));
	html_put(page, "startSeconds", datum_count(profile->start_realtime_ns / NS_PER_SECOND));
	html_put(page, "unit", datum_text(unit_names[profile->unit]));
	html_put(page, "version", datum_text(TSCPROF_VERSION));
	json_open(&page->json, "warnings", '[');
	ARRAY_EACH(warning, &profile->warnings)
		html_put(page, NULL, datum_text(*warning));
	json_close(&page->json, ']');
}

static struct error *put_data(struct html_page *page)
{
	json_open(&page->json, NULL, '{');

	struct error *error = html_put_functions(page) ?: html_put_flame_graph(page);

	json_open(&page->json, "sections", '[');
	for (size_t i = 0; i < COUNT_OF(sections) && !error; i++)
		error = sections[i](page);
	json_close(&page->json, ']');
	put_summary(page);
	html_put_texts(page);
	json_close(&page->json, '}');
	return error;
}

/* Only a < can end a script or begin a comment in it, and in JSON it lies inside a string. */
static void write_inside_script(FILE *stream, const char *json)
{
	for (const char *end; *(end = strchrnul(json, '<')); json = end + 1) {
		fwrite(json, 1, end - json, stream);
		fputs("\\u003c", stream);
	}
	fputs(json, stream);
}

/* Writes the markup up to the mark, and returns what follows it. */
static const char *write_until(FILE *stream, const char *markup, const char *mark)
{
	const char *at = strstr(markup, mark);

	fwrite(markup, 1, at - markup, stream);
	return at + strlen(mark);
}

static void write_page(FILE *stream, const char *json)
{
	const char *markup = write_until(stream, page_markup, "@STYLE@");

	fputs(page_style, stream);
	markup = write_until(stream, markup, "@DATA@");
	write_inside_script(stream, json);
	markup = write_until(stream, markup, "@SCRIPT@");
	fputs(page_script, stream);
	fputs(markup, stream);
}

static struct error *write_html(struct export_job *job)
{
	struct profile_options options = job->options;

	options.by.count = 0;
	options.wants_slowest = true;

	struct error *error = profile_load(job->traces, job->trace_count, &options, &job->profile);

	if (error)
		return error;

	AUTO_FREE char *json = NULL;
	size_t bytes;
	struct html_page page = { .job = job,
				  .profile = job->profile,
				  .json.stream = memory_check(open_memstream(&json, &bytes)) };

	error = put_data(&page);
	intern_deinit(&page.texts);
	if (ferror(page.json.stream) || fclose(page.json.stream))
		memory_exhausted();
	if (!error)
		write_page(job->stream, json);
	return error;
}

const struct exporter exporter_html = {
	.name = "html",
	.file_names = "*.htm?(l)?(.gz)",
	.takes_by = true,
	.write = write_html,
};
