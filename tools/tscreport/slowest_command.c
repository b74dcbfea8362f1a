#include "load/kept_insides.h"
#include "tscreport/command.h"
#include "views/calls/inside_view.h"
#include "views/calls/overdue_lines.h"
#include "views/report/summary.h"

#define USUAL_CALLS 20
/* A function's slowest that are sure to have kept their insides. */
#define USUAL_TREES TRACE_INSIDE_CALLS

static void warn_of_sampling(struct profile *profile)
{
	ROW_EACH(row, &profile->rows) {
		if (row->figures.is_estimate) {
			profile_warn(profile,
				     "sampling left calls untimed, and some may have been slower");
			return;
		}
	}
}

static struct error *complete_insides(struct profile *profile, const slow_call_array *slowest)
{
	AUTO_ARRAY ARRAY(struct call *) calls = { 0 };

	ARRAY_EACH(slow, slowest)
		ARRAY_ADD(&calls, slow->call);
	return profile_complete_insides(profile, calls.items, calls.count);
}

static size_t wanted_calls(void)
{
	bool draws = request.profile.wants_insides && request.format == &format_text;

	return request.view.top ?: draws ? USUAL_TREES : USUAL_CALLS;
}

static void warn_of_window(struct profile *profile)
{
	bool is_part = false;

	ARRAY_EACH(run, &profile->runs)
		is_part |= run->window.is_part;
	ROW_EACH(row, &profile->rows) {
		if (is_part && row->figures.timed > row->slowest.count) {
			profile_warn(
				profile,
				"only calls that are among their function's %d slowest of the whole run are kept, so this window may have others that are slower than some of these; `tscreport timeline` has each interval's longest",
				TRACE_SLOW_CALLS);
			return;
		}
	}
}

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_ARRAY slow_call_array calls = { 0 };
	struct document document;

	request.profile.wants_slowest = true;

	struct error *error = request_load(&profile);

	if (error)
		return error;
	if (!slowest_find(profile, wanted_calls(), &calls))
		profile_warn(profile,
			     "the list ends after %s, as only each function's %d slowest are kept",
			     words_count(calls.count, "call").text, TRACE_SLOW_CALLS);
	if (request.profile.wants_insides && (error = complete_insides(profile, &calls)))
		return error;
	warn_of_window(profile);
	warn_of_sampling(profile);
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	overdue_print(profile, &document);
	if (request.profile.wants_insides)
		inside_view_print(profile, &calls, &document);
	else
		slowest_print(profile, &calls, &document);
	return request_end_document(profile, &document);
}

static const struct option_row *const option_rows[] = {
	&option_select,
	&option_from,
	&option_to,
	&option_wall_clock,
	&option_top,
	OWN_OPTION("tree", 0, NULL, "also draw the calls inside each", option_read_flag,
		   .flag = &request.profile.wants_insides),
	&option_lines,
	&option_unit,
	&option_raw,
	&option_format,
	NULL,
};

const struct command command_slowest = {
	.name = "slowest",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "List the slowest calls of the whole run",
	.options = option_rows,
	.take_operand = request_take_function,
	.run = run,
};
