#include "export/destination.h"
#include "export/export.h"
#include "tscreport/command.h"
#include <fnmatch.h>

#define FORMATS "chrome, folded, pprof, callgrind or html"

static const struct exporter *exporter;
static const char *output_path;
static const char *weight;

static struct error *set_format(const struct option_row *row, const char *value)
{
	(void)row;
	exporter = exporter_named(value);
	return exporter ? NULL : error_create("--format: '%s' is not " FORMATS, value);
}

static struct error *set_output(const struct option_row *row, const char *value)
{
	(void)row;
	output_path = value;
	return *value ? NULL : error_create("--output needs a file's name");
}

static struct error *check_options(void)
{
	if (!exporter && output_path)
		exporter = exporter_for_file(output_path);
	if (!exporter)
		return error_create("export needs a --format: " FORMATS);
	if (request.profile.by.count && !exporter->takes_by)
		return error_create("--by does not apply to the %s format", exporter->name);
	if (request.profile.wants_lines && !exporter->takes_weight)
		return error_create("--lines does not apply to the %s format", exporter->name);
	if (weight && !exporter->takes_weight)
		return error_create("--weight does not apply to the %s format", exporter->name);
	return NULL;
}

static void export_job_deinit(struct export_job *job)
{
	profile_destroy(job->profile);
	strings_free(&job->warnings);
	free(job->remark);
}

static struct error *run(void)
{
	AUTO_DESTINATION struct destination destination = { 0 };
	bool is_named_gzip = output_path && !fnmatch("*.gz", output_path, 0);
	struct error *error = check_options();

	if (error || (error = destination_open(&destination, output_path,
					       exporter->is_gzipped || is_named_gzip)))
		return error;
	request_default_operands();

	CLEANUP(export_job_deinit)
	struct export_job job = { .traces = request.operands.items,
				  .trace_count = request.operands.count,
				  .options = request.profile,
				  .weight = weight,
				  .stream = destination.stream };

	if ((error = exporter->write(&job)) || (error = destination_commit(&destination)))
		return error;
	if (job.remark)
		print_diagnostic(NULL, job.remark);

	const string_array *warnings = job.profile ? &job.profile->warnings : &job.warnings;

	print_warnings(warnings->items, warnings->count);
	return NULL;
}

static const struct option_row *const option_rows[] = {
	OWN_OPTION("format", 0, "chrome|folded|pprof|callgrind|html",
		   "by default, what the file's name implies", set_format),
	OWN_OPTION("output", 'o', "FILE", "instead of standard output; .gz compresses", set_output),
	&option_select,
	&option_from,
	&option_to,
	OWN_OPTION("by", 0, "thread|process|rank|arg", "folded, pprof, html: a frame for each",
		   option_read_split),
	OWN_OPTION("weight", 0, "NAME", "folded, pprof: time (the default), calls, value, an event",
		   option_read_text, .text = &weight),
	OWN_OPTION("lines", 0, NULL, "folded: each caller in a stack with its line",
		   option_read_flag, .flag = &request.profile.wants_lines),
	&option_unit,
	&option_raw,
	NULL,
};

const struct command command_export = {
	.name = "export",
	.operands = "[TRACE...]",
	.summary = "Write a web page, or a file for Perfetto, flame graphs, pprof or KCachegrind",
	.options = option_rows,
	.run = run,
};
