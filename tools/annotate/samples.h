/* The instruction samples of one or more traces, merged. Any bytes are safe. */
#ifndef TSCPROF_TOOLS_ANNOTATE_SAMPLES_H
#define TSCPROF_TOOLS_ANNOTATE_SAMPLES_H

#include "annotate/sampler/plan.h"
#include "base/error.h"
#include "base/intern.h"
#include "symbols/binary.h"

/* By event. Event 0 measures time, in cycles or on the clock, and decides what is hot. */
struct sample_sum {
	uint64_t counts[SAMPLER_MAX_EVENTS];
	double weights[SAMPLER_MAX_EVENTS];
};

void sample_sum_add(struct sample_sum *sum, const struct sample_sum *more);

struct hit {
	uint64_t place; /* a file offset, and once the file is open its address */
	uint64_t weight;
	uint32_t count;
	uint32_t event;
};

struct sampled_file {
	const char *path;
	struct trace_file_identity identity;

	struct sample_sum total;
	ARRAY(struct hit) hits;
	bool was_opened; /* by sampled_file_open(), which sets the next two */
	enum binary_state state;
	struct binary *binary;
};

/* A function whose calls were recorded, in a file that has samples. */
struct timed_function {
	const char *symbol;
	struct sampled_file *file;
	uint64_t address; /* of the code that ran, even if the symbol is indirect */
	uintptr_t is_patched;
};

/* The function that a countdown stub leads to. */
struct stub_owner {
	uint64_t stub;

	const char *path; /* NULL if that is unknown, or not the same in every process */
	struct trace_file_identity identity;
	uint64_t address;
};

struct sample_set {
	const name_array *stand_ins; /* NULL, or files to try where a recorded path has changed */
	unsigned machine;
	bool is_light;	       /* Some trace was not recorded with --annotate. */
	string_array command;  /* the words that began the first run; none if some are lost */
	uint32_t attached_pid; /* of its first process, if tscprof attached to it and knew it by
				  that */
	const char *events[SAMPLER_MAX_EVENTS];
	size_t event_count;
	struct sample_sum total;
	struct sample_sum outside_files;
	struct intern_table files;
	struct intern_table timed;
	struct intern_table stub_owners;
	struct intern_table resolved_paths;
	struct intern_table strings;
	string_array warnings;
};

bool trace_was_sampled(const char *trace_path);

/* Start with all zeros. Fails if the trace has no samples, or is unlike those added before. */
struct error *sample_set_add(struct sample_set *set, const char *trace_path);
void sample_set_deinit(struct sample_set *set);

#define AUTO_SAMPLE_SET CLEANUP(sample_set_deinit)

/* Returns -1 if it was not sampled. */
int sample_set_event(const struct sample_set *set, const char *name);

/* The file that the run knew by this path and identity, or NULL if it has no samples. */
struct sampled_file *sample_set_file(struct sample_set *set, const char *path,
				     const struct trace_file_identity *identity);

/* Only after the last trace is added. Returns whether the recorded file is there. */
bool sampled_file_open(const struct sample_set *set, struct sampled_file *file);

/* The samples of an open file in a range of addresses. */
struct sample_sum sampled_file_sum(const struct sampled_file *file, uint64_t start, uint64_t end);

/* Names the files that could not be opened, and why. Returns NULL if there are none. */
char *sample_set_describe_unread(const struct sample_set *set);
void sample_set_warn_of_unread(struct sample_set *set);

#endif
