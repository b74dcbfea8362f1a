/* Exports any bytes as a trace. A timeline that is written must be JSON. */
#include "export/export.h"
#include <jansson.h>

static void export_as(const struct exporter *exporter, const char *path)
{
	AUTO_FCLOSE FILE *file = tmpfile();
	const struct split *by = exporter == &exporter_folded ? &split_by_value : &split_by_thread;
	struct export_job job = { .traces = &path,
				  .trace_count = 1,
				  .options.by = { { by }, exporter->takes_by },
				  .stream = file };
	AUTO_ERROR struct error *error = exporter->write(&job);

	profile_destroy(job.profile);
	strings_free(&job.warnings);
	free(job.remark);
	if (error || exporter != &exporter_chrome)
		return;
	rewind(file);

	json_auto_t *timeline = json_loadf(file, JSON_DECODE_INT_AS_REAL, NULL);

	if (!timeline)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
	/* The other formats name sites, and would open whichever files the input names. */
	const struct exporter *exporters[] = { &exporter_chrome, &exporter_folded,
					       &exporter_pprof };
	AUTO_FCLOSE FILE *trace = tmpfile();
	AUTO_FREE char *path = memory_format("/proc/self/fd/%d", fileno(trace));

	if (fwrite(bytes, 1, count, trace) != count || fflush(trace))
		abort();
	for (size_t i = 0; i < COUNT_OF(exporters); i++)
		export_as(exporters[i], path);
	return 0;
}
