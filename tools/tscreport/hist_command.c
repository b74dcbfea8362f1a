#include "tscreport/command.h"
#include "views/hist/hist_view.h"
#include "views/report/summary.h"

#define USUAL_BUCKETS 20
#define USUAL_DRAWINGS 5

static size_t bucket_limit = USUAL_BUCKETS;

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_ROW_VIEW struct row_view view = { 0 };
	bool is_text = request.format == &format_text;
	struct document document;
	struct error *error = request_load(&profile);

	if (is_text && !request.view.top && !request.selection.text)
		request.view.top = USUAL_DRAWINGS;
	if (error || (error = row_view_init(&view, profile, &request.view, is_text)))
		return error;
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	(is_text ? hist_view_draw : hist_view_list)(&view, bucket_limit, &document);
	return request_end_document(profile, &document);
}

static const struct option_row *const option_rows[] = {
	&option_select,
	&option_from,
	&option_to,
	&option_by,
	&option_stack_depth,
	&option_sort,
	&option_top,
	OWN_OPTION("buckets", 0, "N", "about N buckets at most (20)", option_read_count,
		   .count = &bucket_limit),
	&option_unit,
	&option_raw,
	&option_format,
	NULL,
};

const struct command command_hist = {
	.name = "hist",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Draw a histogram of each function's durations",
	.options = option_rows,
	.take_operand = request_take_function,
	.run = run,
};
