#include "tscreport/command.h"
#include "views/report/summary.h"
#include "views/timeline/timeline_view.h"

#define USUAL_DRAWINGS 5
#define LINES_OF_ONE_DRAWING 24
#define LINES_OF_SEVERAL_DRAWINGS 12

static size_t line_limit;

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_ROW_VIEW struct row_view view = { 0 };
	bool is_text = request.format == &format_text;
	struct document document;

	request.profile.wants_timeline = true;

	struct error *error = request_load(&profile);

	if (is_text && !request.view.top && !request.selection.text)
		request.view.top = USUAL_DRAWINGS;
	if (error || (error = row_view_init(&view, profile, &request.view, is_text)))
		return error;
	if (!line_limit)
		line_limit = view.rows.count > 1 ? LINES_OF_SEVERAL_DRAWINGS : LINES_OF_ONE_DRAWING;
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	if (is_text)
		timeline_view_draw(&view, line_limit, &document);
	else
		timeline_view_list(&view, &document);
	return request_end_document(profile, &document);
}

static const struct option_row *const option_rows[] = {
	&option_select,
	&option_from,
	&option_to,
	&option_wall_clock,
	OWN_OPTION("lines", 0, "N", "draw each function in at most N lines (24, or 12 for several)",
		   option_read_count, .count = &line_limit),
	&option_by,
	&option_stack_depth,
	&option_sort,
	&option_top,
	&option_unit,
	&option_raw,
	&option_format,
	NULL,
};

const struct command command_timeline = {
	.name = "timeline",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Draw each function's calls and durations over time",
	.options = option_rows,
	.take_operand = request_take_function,
	.run = run,
};
