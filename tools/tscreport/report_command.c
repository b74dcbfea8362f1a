/* The first screen. */
#include "tscreport/command.h"
#include "views/report/summary.h"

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
	summary_print(profile, &document);
	row_view_print(&view, &document);
	return request_end_document(profile, &document);
}

const struct command command_report = {
	.name = "report",
	.operands = "[TRACE...]",
	.summary = "Show how often each function was called, and how long it took",
	.options = report_options,
	.run = run,
};
