/* The first screen. */
#include "annotate/view/hot_view.h"
#include "tscreport/command.h"
#include "views/calls/overdue_lines.h"
#include "views/report/summary.h"

#define SAMPLED_ROWS 20

static bool is_only_sampled(const struct profile *profile)
{
	ARRAY_EACH(each, &profile->runs)
		if (!(each->flags & RUN_ONLY_SAMPLED))
			return false;
	return true;
}

/* Samples are an extra here, so what is wrong with them is left for `hot` to say. */
static void print_samples(const struct profile *profile, struct document *document)
{
	bool is_whole_report = is_only_sampled(profile) && request.format == &format_text;
	AUTO_HOT struct hot hot = { 0 };

	if (request.format == &format_csv || request.selection.text ||
	    window_is_set(&request.profile.window) ||
	    (is_only_sampled(profile) && !is_whole_report))
		return;

	AUTO_ERROR struct error *error =
		hot_init(&hot, profile, is_whole_report ? 0 : HOT_NOTABLE_PERCENT);

	if (!error && is_whole_report)
		hot_print(&hot, request.view.top ?: SAMPLED_ROWS, document);
	else if (!error)
		hot_print_untimed(&hot, profile, document);
}

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_ROW_VIEW struct row_view view = { 0 };
	struct document document;
	struct error *error = request_load(&profile);

	if (error ||
	    (error = row_view_init(&view, profile, &request.view, request.format == &format_text)))
		return error;
	request_begin_document(profile, &document);
	if (is_only_sampled(profile) && request.format == &format_text) {
		AUTO_FREE char *line = summary_run_line(profile);

		document_line(&document, "%s", line);
	} else {
		summary_print(profile, &document);
		overdue_print(profile, &document);
		row_view_print(&view, &document);
	}
	print_samples(profile, &document);
	return request_end_document(profile, &document);
}

const struct command command_report = {
	.name = "report",
	.operands = "[TRACE...]",
	.summary = "Show how often each function was called, and how long it took",
	.options = report_options,
	.run = run,
};
