#include "tscreport/command.h"
#include "views/report/summary.h"

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	struct document document;
	struct error *error = request_load(&profile);

	if (error)
		return error;
	request_begin_document(profile, &document);
	summary_print_runs(profile, &document);
	document_line(&document, "The clock's step and the probe's costs are in %s.",
		      unit_names[profile->unit]);
	return request_end_document(profile, &document);
}

const struct command command_info = {
	.name = "info",
	.operands = "[TRACE...]",
	.summary = "Show each trace's run, settings, machine and clock",
	.options = (const struct option_row *const[]){ &option_unit, &option_format, NULL },
	.run = run,
};
