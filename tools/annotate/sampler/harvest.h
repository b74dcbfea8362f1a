/* The samples of a run, counted by file and offset, so that memory does not grow with time. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLER_HARVEST_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLER_HARVEST_H

#include "annotate/sampler/plan.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/map.h"

struct mapped_file {
	const char *path;
	struct trace_file_identity identity;

	uint32_t number; /* 0 until a sample falls in it */
	struct map sample_by_offset[SAMPLER_MAX_EVENTS];
};

struct harvest {
	struct plan plan;
	struct trace_sampling sampling;
	uint64_t lost;
	double extra_weight; /* Each new sample also stands for so many that were not taken. */
	ARRAY(struct trace_sample) samples[SAMPLER_MAX_EVENTS];
	ARRAY(const struct mapped_file *) sampled_files; /* by number, less 1 */
	struct intern_table paths;
	struct intern_table files;
	struct mapped_file no_file;
};

void harvest_deinit(struct harvest *harvest);

struct mapped_file *harvest_file(struct harvest *harvest, const char *path,
				 struct trace_file_identity identity);

/* `file` is NULL for an address outside any. */
void harvest_count(struct harvest *harvest, size_t event, struct mapped_file *file,
		   uint64_t file_offset);

/* Adds it to a trace, which processes of the run may still be writing. */
struct error *harvest_store(const struct harvest *harvest, const char *trace_path);

#endif
