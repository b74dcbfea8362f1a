#include "annotate/view/hot_view.h"
#include "annotate/view/listing_view.h"
#include "tscreport/command.h"

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_HOT struct hot hot = { 0 };
	struct document document;
	struct error *error = request_load(&profile);

	if (error || (error = hot_init(&hot, profile, 0)))
		return error;
	document_begin(&document, request.format, stdout, listing_unit(&hot.set));
	hot_print(&hot, request.view.top, &document);
	hot_warn_of_unread(&hot);
	return document_end(&document, hot.set.warnings.items, hot.set.warnings.count);
}

const struct command command_hot = {
	.name = "hot",
	.operands = "[TRACE...]",
	.summary = "Show where the CPU time went, timed or not, from instruction samples",
	.options = (const struct option_row *const[]){ &option_top, &option_format, &option_no_from,
						       &option_no_to, NULL },
	.run = run,
};
