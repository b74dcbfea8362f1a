/* The sampler, tied to the launcher's child and its trace. */
#ifndef TSCPROF_TOOLS_TSCPROF_SAMPLING_H
#define TSCPROF_TOOLS_TSCPROF_SAMPLING_H

#include "annotate/sampler/sampler.h"
#include "shared/settings/settings.h"
#include "trace/file.h"
#include "tscprof/child_trace.h"

/* All zeros until it is started. */
struct sampling {
	struct sampler sampler;
	struct child_run ran;
	bool has_trace;
	struct trace_file trace;
	unsigned polls_without_trace;
};

/* Whether the settings leave it open which functions matter: they name none, or have a glob. */
bool sampling_is_wanted(const struct settings *settings);
bool sampling_is_allowed(void);

/*
 * For a child that is still held. With a rate, says so if it cannot be sampled; the run goes on.
 * A rate of 0 asks for light sampling, which is silent.
 */
void sampling_start(struct sampling *sampling, const struct child_run *ran, unsigned rate_hz);
/* For running processes, whose trace is there already. The pids must last. */
void sampling_join(struct sampling *sampling, const pid_t *pids, size_t count, const char *trace,
		   unsigned rate_hz);
void sampling_fill_closed_streams(void);
void sampling_deinit(struct sampling *sampling);

#endif
