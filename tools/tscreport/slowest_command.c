#include "tscreport/command.h"
#include "views/calls/call_table.h"
#include "views/report/summary.h"

#define USUAL_CALLS 20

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

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_ARRAY slow_call_array calls = { 0 };
	struct document document;
	struct call_table table;

	request.profile.wants_slowest = true;

	struct error *error = request_load(&profile);

	if (error)
		return error;
	if (!slowest_find(profile, request.view.top ?: USUAL_CALLS, &calls))
		profile_warn(profile,
			     "the list ends after %s, as only each function's %d slowest are kept",
			     words_count(calls.count, "call").text, TRACE_SLOW_CALLS);
	warn_of_sampling(profile);
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	call_table_begin(&table, profile, SLOWEST_FIRST, &document);
	ARRAY_EACH(slow, &calls)
		call_table_add(&table, slow->call, slow->times_median);
	call_table_end(&table);
	return request_end_document(profile, &document);
}

const struct command command_slowest = {
	.name = "slowest",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "List the slowest calls of the whole run",
	.options = (const struct option_row *const[]){ &option_select, &option_top, &option_unit,
						       &option_raw, &option_format, NULL },
	.take_operand = request_take_function,
	.run = run,
};
