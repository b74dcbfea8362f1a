/* The Trace Event Format, with one event for each kept call. */
#include "base/now.h"
#include "export/chrome_events.h"
#include "load/kept_calls.h"
#include "load/load.h"
#include "table/json.h"
#include "views/report/summary.h"

/* Something must come first, so that every later event can follow a comma. */
#define OPENING                                                                          \
	"{\"traceEvents\":[\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"version\"," \
	"\"pid\":0,\"tid\":0,\"ts\":0,\"args\":{\"tscprof\":\"" TSCPROF_VERSION "\"}}"

static char *describe_span(const struct profile *profile, uint64_t written, struct call_span span)
{
	uint64_t made = 0;

	for (size_t i = 0; i < row_table_count(&profile->rows); i++)
		made += row_table_at(&profile->rows, i)->figures.calls;

	char *remark = memory_format("the timeline holds %s of %s", words_number(written).text,
				     words_count(made > written ? made : written, "call").text);

	if (written)
		words_append(&remark, ", in the %s from %.6f s after the start",
			     words_duration(span.last_ns - span.first_ns).text,
			     span.first_ns / NS_PER_SECOND);
	if (span.calls > written)
		words_append(&remark, "; %s were counted without reading the clock",
			     words_number(span.calls - written).text);
	if (made <= span.calls)
		return remark;
	words_append(&remark, "; %s were not kept", words_number(made - span.calls).text);
	ARRAY_EACH(run, &profile->runs) {
		if (!(run->flags & RUN_KEEP_ALL)) {
			words_append(&remark, ", as each thread keeps only its latest unless "
					      "TSCPROF_KEEP=all");
			break;
		}
	}
	return remark;
}

static void write_ending(const struct export_job *job)
{
	AUTO_FREE char *run_line = summary_run_line(job->profile);
	AUTO_FREE char *clock_line = summary_clock_line(job->profile);
	struct json_writer json = { .stream = job->stream };

	fputs("\n],\n\"displayTimeUnit\":\"ns\",\n", job->stream);
	json_open(&json, "otherData", '{');
	json_put(&json, "run", datum_text(run_line));
	json_put(&json, "clock", datum_text(clock_line));
	json_put(&json, "span", datum_text(job->remark));
	json_put(&json, "start_realtime_ns", datum_count(job->profile->start_realtime_ns));
	json_open(&json, "warnings", '[');
	ARRAY_EACH(warning, &job->profile->warnings)
		json_put(&json, NULL, datum_text(*warning));
	fputs("]}}\n", job->stream);
}

static struct error *write_chrome(struct export_job *job)
{
	struct error *error =
		profile_load(job->traces, job->trace_count, &job->options, &job->profile);

	if (error)
		return error;

	CLEANUP(chrome_events_deinit) struct chrome_events events;
	struct call_visitor visitor = { .call = chrome_events_add,
					.context = &events,
					.shows_progress = !isatty(fileno(job->stream)) };
	struct call_span span;

	chrome_events_init(&events, job->profile, job->stream);
	fputs(OPENING, job->stream);
	if ((error = profile_visit_calls(job->profile, &visitor, &span)))
		return error;
	job->remark = describe_span(job->profile, events.written_calls, span);
	write_ending(job);
	return NULL;
}

const struct exporter exporter_chrome = {
	.name = "chrome",
	.file_names = "*.json?(.gz)",
	.write = write_chrome,
};
