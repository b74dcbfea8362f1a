#include "tscreport/command.h"
#include "views/calls/call_table.h"
#include "views/report/summary.h"

static void warn_of_doubts(struct profile *profile, const judged_call_array *calls)
{
	bool has_estimates = false;

	ARRAY_EACH(judged, calls)
		has_estimates |= judged->open->age_is_estimate;
	if (has_estimates)
		profile_warn(profile,
			     "nobody saw when a process was killed, so the ages of its calls "
			     "run to the last thing known of the run");
	if (profile_skipped_calls(profile))
		profile_warn(profile, "sampling left calls untimed, and one of those may be open; "
				      "a function that is named exactly is always seen");
}

static void print_count(const struct profile *profile, size_t count, struct document *document)
{
	AUTO_FREE char *line =
		memory_format("%s known to be in flight%s", words_count(count, "call").text,
			      profile_is_live(profile) ? "" : " at the end");

	if (profile_unseen_time(profile))
		words_append(&line, "; any that began %s is unknown", profile_unseen_time(profile));
	document_paragraph(document);
	document_line(document, "%s", line);
}

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_ARRAY judged_call_array calls = { 0 };
	struct document document;
	struct call_table table;
	struct error *error = request_load(&profile);

	if (error)
		return error;
	overdue_judge(profile, &calls);
	warn_of_doubts(profile, &calls);
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	print_count(profile, calls.count, &document);
	call_table_begin(&table, "calls", profile, OLDEST_FIRST, &document);
	for (size_t i = 0; i < calls.count && i < (request.view.top ?: SIZE_MAX); i++)
		call_table_add_open(&table, &calls.items[i]);
	call_table_end(&table);
	return request_end_document(profile, &document);
}

const struct command command_open = {
	.name = "open",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "List the calls in flight, now or when the run was cut short",
	.options = (const struct option_row *const[]){ &option_select, &option_top, &option_format,
						       NULL },
	.take_operand = request_take_function,
	.run = run,
};
