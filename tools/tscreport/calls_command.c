#include "base/progress.h"
#include "tscreport/command.h"
#include "views/calls/call_sequence.h"
#include "views/calls/call_table.h"
#include "views/report/summary.h"

#define OUTPUT_BUFFER_BYTES (1 << 16)
#define ROWS_PER_PROGRESS_STEP 4096

static struct call_sequence_options options;

static char output_buffer[OUTPUT_BUFFER_BYTES];

struct printer {
	struct call_table table;
	struct progress progress;
	uint64_t rows;
};

static void print_span(const struct call_sequence *sequence, struct document *document)
{
	const struct call_span *kept = &sequence->kept;
	AUTO_FREE char *line = memory_format("%s of %s kept", words_number(kept->calls).text,
					     words_count(sequence->made, "call").text);

	if (!isnan(kept->first_ns))
		words_append(&line, ", from %s s to %s s", words_moment(kept->first_ns).text,
			     words_moment(kept->last_ns).text);
	if (kept->calls < sequence->made)
		words_append(&line, ": each thread's latest, unless TSCPROF_KEEP=all is set");
	document_line(document, "%s", line);
	document_field(document, "calls_made", datum_count(sequence->made));
	document_field(document, "calls_kept", datum_count(kept->calls));
	document_field(document, "first_ns", datum_number(kept->first_ns));
	document_field(document, "last_ns", datum_number(kept->last_ns));
}

static bool print_call(void *context, const struct call *call)
{
	struct printer *printer = context;

	call_table_add(&printer->table, (struct call_cell){ .call = call });
	if (++printer->rows % ROWS_PER_PROGRESS_STEP == 0)
		progress_advance(&printer->progress, ROWS_PER_PROGRESS_STEP);
	return !ferror_unlocked(printer->table.document->stream);
}

static struct error *print_calls(struct profile *profile, struct call_sequence *sequence,
				 struct document *document)
{
	struct printer printer = { 0 };

	if (!isatty(fileno(document->stream)))
		printer.progress = progress_begin("writing calls", sequence->matching);
	call_table_begin(&printer.table, "calls", profile, EARLIEST_FIRST, document);

	struct error *error = call_sequence_visit(sequence, print_call, &printer);

	progress_end(&printer.progress);
	call_table_end(&printer.table);
	if (printer.rows < sequence->matching)
		document_line(document, "%s not shown",
			      words_count(sequence->matching - printer.rows,
					  options.wants_last ? "earlier call" : "later call")
				      .text);
	return error;
}

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	CLEANUP(call_sequence_deinit) struct call_sequence sequence = { 0 };
	struct document document;

	options.wants_last = options.limit != 0;
	if (options.wants_last && request.view.top)
		return error_create("--top and --last cannot be combined");
	if (!options.wants_last)
		options.limit = request.view.top;

	struct error *error = request_load(&profile);

	if (error || (error = call_sequence_read(profile, &options, &sequence)))
		return error;
	uint64_t unstamped = profile_skipped_calls(profile) ?: sequence.unstamped;

	if (unstamped)
		profile_warn(
			profile,
			"%s left out for want of a time stamp, which sampling skips; TSCPROF_SAMPLE=1 times every call",
			words_count(unstamped, "call").text);
	/* With the usual buffer, a long list spends a third of its time waking its reader. */
	setvbuf(stdout, output_buffer, _IOFBF, sizeof(output_buffer));
	request_begin_document(profile, &document);
	summary_print(profile, &document);
	print_span(&sequence, &document);
	return print_calls(profile, &sequence, &document)
		       ?: request_end_document(profile, &document);
}

static const struct option_row *const option_rows[] = {
	&option_select,
	OWN_OPTION("from", 0, "TIME", "only calls that ended at this time or later",
		   option_read_time_point, .data = &options.window.from),
	OWN_OPTION("to", 0, "TIME", "only calls that had begun by this time",
		   option_read_time_point, .data = &options.window.to),
	&option_wall_clock,
	OWN_OPTION("thread", 0, "ID", "only this thread", option_read_count, .count = &options.tid),
	&option_top,
	OWN_OPTION("last", 0, "N", "only the last N rows", option_read_count,
		   .count = &options.limit),
	&option_unit,
	&option_raw,
	&option_format,
	NULL,
};

const struct command command_calls = {
	.name = "calls",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "List the individual calls that were kept, in order",
	.options = option_rows,
	.take_operand = request_take_function,
	.run = run,
};
